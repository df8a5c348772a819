include(GoogleTest)

# Those of them that call on_every_backend run on the CPU's back ends here, and on CUDA's in cuda/.
file(GLOB kernel_tests CONFIGURE_DEPENDS kernels/*.cpp)
add_library(every_backend_tests OBJECT ${kernel_tests})
target_link_libraries(every_backend_tests PUBLIC cmrf_core GTest::gmock)

file(GLOB core_tests CONFIGURE_DEPENDS circuit/*.cpp formula/*.cpp plan/*.cpp)
add_executable(core_tests ${core_tests} support/cpu_backends.cpp)
target_link_libraries(core_tests PRIVATE every_backend_tests GTest::gmock_main)
gtest_discover_tests(core_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_test(NAME cuda_choices COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/cuda/choices_test.cmake)

if(TARGET cmrf_avx2)
  add_test(NAME instruction_sets_share_no_code COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    "-DOBJECTS=$<TARGET_OBJECTS:cmrf_avx2>;$<TARGET_OBJECTS:cmrf_avx512>"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/kernels/no_shared_code.cmake)
endif()

if(CMRF_TORCH)
  # These compare two devices: the CPU with itself, and with CUDA, real or interpreted.
  add_library(device_tests OBJECT api/device_test.cpp)
  target_link_libraries(device_tests PRIVATE cmrf_kernel_options cmrf::torch GTest::gmock)
  target_compile_options(device_tests PRIVATE -O0)

  file(GLOB api_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} api/*.cpp)
  list(REMOVE_ITEM api_tests api/device_test.cpp)
  add_executable(api_tests ${api_tests})
  target_include_directories(api_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(api_tests PRIVATE device_tests cmrf::cmrf GTest::gmock_main)
  target_compile_options(api_tests PRIVATE -O0)
  gtest_discover_tests(api_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)

  add_test(NAME demo COMMAND train)
  add_test(NAME installed_package COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/package
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DWITH_COMMAND=${CMRF_COMMAND}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/package/run.cmake)
endif()

if(CMRF_CUDA_KERNELS)
  add_subdirectory(cuda)
else()
  add_custom_target(cuda_check_programs
    COMMAND ${CMAKE_COMMAND} -E echo "make cuda-check needs nvcc" COMMAND ${CMAKE_COMMAND} -E false)
endif()
