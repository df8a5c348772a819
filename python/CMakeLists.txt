# pybind11 comes from torch, so that its operators pass on this module's exceptions.
Python_add_library(_native MODULE WITH_SOABI ${PROJECT_SOURCE_DIR}/csrc/torch/python_module.cpp)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_native PRIVATE cmrf)

# The build tree holds a working package too: put <build>/python on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/cmrf)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(CONFIGURE OUTPUT ${package}/_build.py CONTENT
  "VERSION = \"${PROJECT_VERSION}\"\nTORCH_VERSION = \"${CMRF_TORCH_VERSION}\"\nTORCH_HAS_CUDA = \"${CMRF_CUDA_OPERATORS}\" == \"ON\"\n")
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libcmrf.so ${package}/libcmrf.so SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cmrf cmrf/*.py)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cmrf/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(cmrf _native PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../torch/lib")
  install(TARGETS cmrf _native DESTINATION cmrf)
  install(FILES ${package}/_build.py DESTINATION cmrf)
endif()
