# Torch-free. A fused multiply-add would make thresholds differ between devices.
add_library(cmrf_kernel_options INTERFACE)
target_include_directories(cmrf_kernel_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(cmrf_kernel_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
  $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)

add_library(cmrf_kernels STATIC backend.cpp cpu/cpu_backend.cpp)
target_link_libraries(cmrf_kernels PUBLIC cmrf_kernel_options)

function(add_instruction_set name)
  add_library(cmrf_${name} OBJECT cpu/instruction_set.cpp)
  target_link_libraries(cmrf_${name} PRIVATE cmrf_kernel_options)
  target_compile_definitions(cmrf_${name} PRIVATE CMRF_INSTRUCTION_SET=${name})
  target_compile_options(cmrf_${name} PRIVATE $<$<NOT:$<CONFIG:Sanitize>>:-O3> -fno-trapping-math ${ARGN})
  target_sources(cmrf_kernels PRIVATE $<TARGET_OBJECTS:cmrf_${name}>)
endfunction()

add_instruction_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 -mavx2 -mpopcnt)
  add_instruction_set(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mpopcnt -mprefer-vector-width=512)
endif()

if(CMRF_CUDA_KERNELS)
  add_library(cmrf_cuda STATIC cuda/cuda_backend.cu)
  target_link_libraries(cmrf_cuda PUBLIC cmrf_kernels CUDA::cudart_static)
  # The tests' interpreter reads the PTX out of this object, and cannot decompress it.
  target_compile_options(cmrf_cuda PRIVATE ${CMRF_CUDA_CODE_FLAGS} -lineinfo -Wno-deprecated-gpu-targets
    $<$<BOOL:${CMRF_TESTS}>:--no-compress> $<$<BOOL:${CMRF_WERROR}>:--Werror=all-warnings>)
  set_target_properties(cmrf_cuda PROPERTIES CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden)
endif()
