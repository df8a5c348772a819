# With nvcc the kernels are always compiled (CMRF_CUDA_KERNELS), and the command uses them. The
# operators reach them only if LibTorch has CUDA too (CMRF_CUDA_OPERATORS).

include(${CMAKE_CURRENT_LIST_DIR}/CudaChoices.cmake)

set(CMRF_CUDA_KERNELS OFF)
set(CMRF_CUDA_OPERATORS OFF)
if(NOT CMRF_CUDA)
  message(STATUS "cmrf: building for the CPU only, since CMRF_CUDA is off")
  return()
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "cmrf: building for the CPU only, since there is no nvcc that works")
  return()
endif()

set(CMRF_CUDA_KERNELS ON)
set(torch_cuda_version "")
set(torch_architectures "")
if(CMRF_TORCH AND EXISTS ${TORCH_ROOT}/lib/libc10_cuda.so)
  set(CMRF_CUDA_OPERATORS ON)
  cmrf_read_torch_cuda(${TORCH_ROOT} torch_cuda_version torch_architectures)
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9.]+)" _ "${nvcc_banner}")
cmrf_check_nvcc_version("${CMAKE_MATCH_1}" "${torch_cuda_version}")

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES OFF)  # CMake cannot say that several GPUs share one PTX.
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # These do not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
find_package(CUDAToolkit REQUIRED)

set(CMRF_CUDA_CODE_FLAGS "")
set(code ${CMAKE_CUDA_ARCHITECTURES})
if(NOT CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE nvcc_architectures)
  string(REGEX MATCHALL "[0-9]+" nvcc_architectures "${nvcc_architectures}")
  string(REGEX MATCHALL "[0-9]+" at_hand "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  cmrf_choose_cuda_code("${nvcc_architectures}" "${torch_architectures}" "${at_hand}" CMRF_CUDA_CODE_FLAGS)
  list(TRANSFORM CMRF_CUDA_CODE_FLAGS REPLACE ".*code=" "" OUTPUT_VARIABLE code)
endif()

list(JOIN code ", " code)
if(CMRF_CUDA_OPERATORS OR NOT CMRF_TORCH)
  message(STATUS "cmrf: building for the CPU and for CUDA (${code})")
else()
  message(STATUS "cmrf: building the library for the CPU only, since this LibTorch has no CUDA")
endif()
