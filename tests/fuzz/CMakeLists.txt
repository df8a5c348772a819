# The fuzzers, as a project of their own: they need Clang, and neither LibTorch nor the kernels.
cmake_minimum_required(VERSION 3.24)
project(cmrf_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(root ${PROJECT_SOURCE_DIR}/../..)
set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -Wno-deprecated-declarations
  -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,${sanitizers})

file(GLOB core_sources CONFIGURE_DEPENDS
  ${root}/csrc/base/*.cpp ${root}/csrc/model/*.cpp ${root}/csrc/compile/*.cpp ${root}/csrc/io/*.cpp)
add_library(cmrf_core STATIC ${core_sources})
target_include_directories(cmrf_core PUBLIC ${root} ${root}/include)
find_package(ZLIB REQUIRED)
target_link_libraries(cmrf_core PUBLIC ZLIB::ZLIB)

foreach(parser checkpoint dimacs nnf samples stored)
  add_executable(${parser} ${parser}_fuzzer.cpp)
  target_link_libraries(${parser} PRIVATE cmrf_core)
endforeach()
target_sources(checkpoint PRIVATE ${root}/csrc/cli/checkpoint.cpp)
