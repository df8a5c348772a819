# Shared by the build and by the installed package.
function(cmrf_add_torch_target root version_variable)
  include(${root}/share/cmake/Torch/TorchConfigVersion.cmake)
  set(${version_variable} ${PACKAGE_VERSION} PARENT_SCOPE)
  if(NOT TARGET cmrf::torch)
    add_library(cmrf::torch INTERFACE IMPORTED)
    target_include_directories(cmrf::torch INTERFACE
      ${root}/include ${root}/include/torch/csrc/api/include)
    target_link_libraries(cmrf::torch INTERFACE ${root}/lib/libtorch_cpu.so ${root}/lib/libc10.so)
  endif()
endfunction()
