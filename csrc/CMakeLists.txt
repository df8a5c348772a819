# All that the operators and the command share. Torch-free.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
  base/*.cpp model/*.cpp compile/*.cpp io/*.cpp methods/*.cpp engine/*.cpp)
add_library(cmrf_core STATIC ${core_sources})
target_link_libraries(cmrf_core PUBLIC cmrf_kernels ZLIB::ZLIB)

if(NOT CMRF_TORCH)
  return()
endif()

# The one library that C++, TorchScript and Python all load.
file(GLOB torch_sources CONFIGURE_DEPENDS torch/api/*.cpp torch/ops/*.cpp)
add_library(cmrf SHARED ${torch_sources})
add_library(cmrf::cmrf ALIAS cmrf)
target_include_directories(cmrf PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(cmrf PUBLIC cxx_std_20)
target_precompile_headers(cmrf PRIVATE torch/ops/aten.h)
set_target_properties(cmrf PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

target_link_libraries(cmrf PUBLIC cmrf::torch PRIVATE cmrf_core)

# From version 18, Clang mangles some of ATen's templates differently from the GCC that built them.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 18)
  target_compile_options(cmrf PRIVATE -fclang-abi-compat=17)
endif()

# A program that only loads TorchScript names no symbol of cmrf, and cmrf none of libtorch_cuda.
target_link_options(cmrf PUBLIC LINKER:--no-as-needed)

if(CMRF_CUDA_OPERATORS)
  target_compile_definitions(cmrf PRIVATE CMRF_WITH_CUDA)
  target_link_libraries(cmrf PRIVATE cmrf_cuda ${TORCH_ROOT}/lib/libtorch_cuda.so)
endif()
