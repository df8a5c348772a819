# Finds LibTorch and defines cmrf::torch. It looks in TORCH_ROOT and CMAKE_PREFIX_PATH, and then asks
# Python. LibTorch's own package is not used: a CUDA build of it aborts without a toolkit, and
# replaces the CUDA architectures.

find_path(TORCH_ROOT NAMES lib/libtorch_cpu.so
  HINTS ENV TORCH_ROOT ${Torch_DIR}/../../.. ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH
  PATH_SUFFIXES . ../.. NO_DEFAULT_PATH)

find_package(Python QUIET COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
set(python_torch "")
if(Python_Interpreter_FOUND)
  # -E sees past pip's build isolation, to the torch that the package will run with.
  foreach(flag -E -B)
    if(NOT python_torch)
      execute_process(
        COMMAND ${Python_EXECUTABLE} ${flag} -c
          "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
        OUTPUT_VARIABLE python_torch OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
  endforeach()
endif()
if(python_torch AND (SKBUILD OR NOT TORCH_ROOT))
  set(TORCH_ROOT ${python_torch})
endif()
if(NOT TORCH_ROOT)
  message(FATAL_ERROR "cmrf needs LibTorch: install torch for Python, or set TORCH_ROOT")
endif()
file(REAL_PATH ${TORCH_ROOT} TORCH_ROOT)
if(python_torch AND Python_Development.Module_FOUND)
  file(REAL_PATH ${python_torch} python_torch)
  string(COMPARE EQUAL ${python_torch} ${TORCH_ROOT} CMRF_TORCH_FROM_PYTHON)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/TorchTarget.cmake)
cmrf_add_torch_target(${TORCH_ROOT} CMRF_TORCH_VERSION)
if(CMRF_TORCH_VERSION VERSION_LESS 2.11)
  message(FATAL_ERROR "cmrf needs LibTorch 2.11 or later, and ${TORCH_ROOT} is ${CMRF_TORCH_VERSION}")
endif()
message(STATUS "cmrf: LibTorch ${CMRF_TORCH_VERSION} in ${TORCH_ROOT}")
