# The tests of `make cuda-check`. Those labelled "gpu" are skipped without one. Those labelled
# "interpreted" link the same objects with tests/support/ptx in place of the CUDA runtime.

add_custom_target(cuda_check_programs)

function(add_cuda_test name label)
  add_test(NAME ${label}.${name} COMMAND ${ARGN})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 1200)
  if(label STREQUAL interpreted)  # The interpreter is always there, so it is no excuse for a skip.
    set_property(TEST ${label}.${name} APPEND PROPERTY ENVIRONMENT CMRF_REQUIRE_GPU=1)
  endif()
endfunction()

function(add_cuda_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY None LINKER_LANGUAGE CXX)
  add_dependencies(cuda_check_programs ${name})
endfunction()

file(GLOB interpreter_sources CONFIGURE_DEPENDS ../support/ptx/*.cpp)
add_library(interpreter STATIC ${interpreter_sources})
target_link_libraries(interpreter PUBLIC cmrf_kernel_options CUDA::toolkit)

add_library(interpreted_cuda INTERFACE)
target_link_libraries(interpreted_cuda INTERFACE $<TARGET_OBJECTS:cmrf_cuda> cmrf_core interpreter)
add_dependencies(interpreted_cuda cmrf_cuda)

add_cuda_program(interpreter_tests interpreter_test.cu)
target_link_libraries(interpreter_tests PRIVATE interpreter GTest::gtest_main)
target_compile_options(interpreter_tests PRIVATE -lineinfo --no-compress)
set_target_properties(interpreter_tests PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES 75-virtual)
add_cuda_test(interpreter interpreted interpreter_tests)

# The back end alone, with every kernel.
add_library(cuda_test_objects OBJECT main.cpp backend_test.cpp runtime_spy.cpp)
target_link_libraries(cuda_test_objects PUBLIC cmrf_core CUDA::toolkit GTest::gmock)
target_link_options(cuda_test_objects INTERFACE
  LINKER:--wrap=__cudaRegisterFunction,--wrap=cudaLaunchKernel,--wrap=cudaLaunchCooperativeKernel
  LINKER:--wrap=cudaDeviceGetAttribute)

add_cuda_program(cuda_tests)
target_link_libraries(cuda_tests PRIVATE cuda_test_objects every_backend_tests cmrf_cuda)
add_cuda_test(kernels gpu cuda_tests)

add_cuda_program(cuda_tests_interpreted)
target_link_libraries(cuda_tests_interpreted PRIVATE cuda_test_objects every_backend_tests interpreted_cuda)
add_cuda_test(kernels interpreted cuda_tests_interpreted)
set_tests_properties(interpreted.kernels PROPERTIES COST 1000)  # The longest should start first.

# The command.
if(CMRF_COMMAND)
  add_cuda_program(cmrf_interpreted $<TARGET_OBJECTS:cmrf_command>)
  target_link_libraries(cmrf_interpreted PRIVATE interpreted_cuda)
  add_dependencies(cmrf_interpreted cmrf_command)

  find_package(Python REQUIRED COMPONENTS Interpreter)
  set(main_job ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/main_job.py)
  foreach(job random public)
    add_cuda_test(main_job.${job} gpu ${main_job} $<TARGET_FILE:cmrf_command> ${job})
    add_cuda_test(main_job.${job} interpreted ${main_job} $<TARGET_FILE:cmrf_interpreted> ${job})
  endforeach()
endif()

# The operators.
if(CMRF_CUDA_OPERATORS)
  add_cuda_program(operator_tests_interpreted
    operators_test.cpp ../support/interpreted_torch.cpp $<TARGET_OBJECTS:cmrf>)
  target_link_libraries(operator_tests_interpreted PRIVATE
    device_tests cmrf::torch interpreted_cuda GTest::gmock_main)
  target_compile_options(operator_tests_interpreted PRIVATE -O0)
  add_dependencies(operator_tests_interpreted cmrf api_tests)

  add_cuda_test(operators gpu api_tests --gtest_filter=*/cuda)
  set_tests_properties(gpu.operators PROPERTIES SKIP_REGULAR_EXPRESSION "needs a GPU")
  add_cuda_test(operators interpreted operator_tests_interpreted --gtest_filter=-*/cpu:*Large*:Calls.*)
  add_cuda_test(calls interpreted operator_tests_interpreted --gtest_filter=Calls.*)
endif()
