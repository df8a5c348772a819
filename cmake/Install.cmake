include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/cmrf)
set_target_properties(cmrf PROPERTIES INSTALL_RPATH ${TORCH_ROOT}/lib)
install(TARGETS cmrf EXPORT cmrfTargets)
install(DIRECTORY include/cmrf TYPE INCLUDE)
install(EXPORT cmrfTargets NAMESPACE cmrf:: DESTINATION ${package_directory})

configure_file(cmake/cmrfConfig.cmake.in cmrfConfig.cmake @ONLY)
write_basic_package_version_file(cmrfConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/cmrfConfig.cmake ${PROJECT_BINARY_DIR}/cmrfConfigVersion.cmake
  cmake/TorchTarget.cmake
  DESTINATION ${package_directory})

add_custom_target(cmrf_installable)
add_dependencies(cmrf_installable cmrf)
if(CMRF_COMMAND)
  add_dependencies(cmrf_installable cmrf_command)
endif()
