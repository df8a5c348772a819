# Which nvcc will do, and which GPUs get code. An architecture is a number, such as 90 for sm_90.

# A CUDA LibTorch records how it was built in two of its headers.
function(cmrf_read_torch_cuda root version_variable architectures_variable)
  file(READ ${root}/include/caffe2/core/macros.h macros)
  string(REGEX MATCH "\"CUDA_VERSION\", \"([0-9.]*)" _ "${macros}")
  set(${version_variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  file(READ ${root}/include/ATen/cuda/CUDAConfig.h configuration)
  string(REGEX MATCHALL "code=sm_[0-9]+" architectures "${configuration}")
  list(TRANSFORM architectures REPLACE "code=sm_" "")
  set(${architectures_variable} "${architectures}" PARENT_SCOPE)
endfunction()

# cmrf brings its own CUDA runtime, so an older release than torch's is fine. A later major release
# needs a newer driver than torch does, and has dropped GPUs that torch supports.
function(cmrf_check_nvcc_version nvcc torch)
  set(mend "Set CUDACXX to such an nvcc, or build for the CPU only with -DCMRF_CUDA=OFF \
(for pip: -C cmake.define.CMRF_CUDA=OFF).")
  string(REGEX MATCH "^[0-9]+" nvcc_major "${nvcc}")
  string(REGEX MATCH "^[0-9]+" torch_major "${torch}")
  if(nvcc VERSION_LESS 12.0)
    set(problem "This nvcc is ${nvcc}, and C++20 needs 12.0 or later.")
  elseif(torch AND nvcc_major GREATER torch_major)
    set(problem "This nvcc is ${nvcc}, and torch was built for CUDA ${torch}, so it needs ${torch_major}.x.")
  else()
    return()
  endif()
  unset(CMAKE_CUDA_COMPILER CACHE)  # The next attempt should look again.
  message(FATAL_ERROR "cmrf: ${problem} ${mend}")
endfunction()

# Gives nvcc's flags. Native code is for the GPUs at hand, or for all that torch supports if there is
# none. Every other GPU has its driver compile the PTX on first use.
#
# The kernels need nothing newer than sm_75, so all GPUs from there on share one PTX. nvcc then
# compiles the C++ only once, and the code that the tests interpret is the code that each GPU gets.
function(cmrf_choose_cuda_code known_to_nvcc of_torch at_hand flags_variable)
  set(shared 75)
  set(supported ${of_torch})
  if(NOT supported)
    set(supported 75 80 90 100 120)
  endif()
  set(native ${at_hand})
  if(NOT native)
    set(native ${supported})
  endif()

  set(oldest ${shared})
  foreach(architecture IN LISTS supported native)
    if(architecture LESS oldest AND architecture IN_LIST known_to_nvcc)
      set(oldest ${architecture})
    endif()
  endforeach()

  set(flags -gencode=arch=compute_${shared},code=compute_${shared}
            -gencode=arch=compute_${oldest},code=compute_${oldest})
  foreach(architecture IN LISTS native)
    if(NOT architecture IN_LIST known_to_nvcc)
      continue()
    elseif(architecture LESS shared)
      list(APPEND flags -gencode=arch=compute_${oldest},code=sm_${architecture})
    else()
      list(APPEND flags -gencode=arch=compute_${shared},code=sm_${architecture})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${flags_variable} ${flags} PARENT_SCOPE)
endfunction()
