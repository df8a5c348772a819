# A user's project, built against the installed package.
cmake_minimum_required(VERSION 3.24)
project(cmrf_user LANGUAGES CXX)
find_package(cmrf REQUIRED)

add_executable(linked linked.cpp)
target_link_libraries(linked PRIVATE cmrf::cmrf)

# This one knows cmrf only as a path to open.
add_executable(dynamic dynamic.cpp)
target_compile_features(dynamic PRIVATE cxx_std_20)
target_compile_definitions(dynamic PRIVATE CMRF_LIBRARY="$<TARGET_FILE:cmrf::cmrf>")
target_link_libraries(dynamic PRIVATE cmrf::torch ${CMAKE_DL_LIBS})
