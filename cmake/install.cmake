include(CMakePackageConfigHelpers)

set(installed_targets gridlog gridlog_library)
set(pkg_config_modules gridlog)
set(pkg_config_hooks "")
if(gridlog_has_cuda)
  include(${CMAKE_CURRENT_LIST_DIR}/hooks.cmake)
  list(APPEND installed_targets gridlog_hooks gridlog_printf)
  list(APPEND pkg_config_modules gridlog-printf)
  list(JOIN gridlog_hook_flags "," joined_flags)
  set(pkg_config_hooks "-Xlinker=${joined_flags} -lgridlog_hooks")
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gridlog)
install(TARGETS ${installed_targets} EXPORT gridlog)
install(DIRECTORY include/ device/ TYPE INCLUDE)
install(EXPORT gridlog NAMESPACE gridlog:: FILE gridlog-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(gridlog-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gridlog-config-version.cmake DESTINATION ${package_dir})

# Relative to the file itself, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pkg_config_includedir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module ${pkg_config_modules})
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
