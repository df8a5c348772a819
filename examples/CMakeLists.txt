add_executable(train train.cpp)
target_include_directories(train PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(train PRIVATE cmrf::cmrf)
