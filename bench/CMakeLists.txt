add_executable(throughput throughput.cpp)
target_include_directories(throughput PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(throughput PRIVATE cmrf::cmrf)
