# The installed tree refers to itself only by relative paths, so it can be moved.
include(CMakePackageConfigHelpers)

set(libraries xorcube xorcube_signal xorcube_io xorcube_mpi)
set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${libraries} EXPORT xorcube-targets)
install(DIRECTORY lib/include/ TYPE INCLUDE)

if(XORCUBE_BUILD_APPS)
  set(programs xorcube-command xorcube-bench)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${programs} PROPERTIES
    INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs})
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/xorcube)
install(EXPORT xorcube-targets NAMESPACE xorcube:: DESTINATION ${package_dir})
configure_package_config_file(cmake/xorcube-config.cmake.in xorcube-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(xorcube-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/xorcube-config.cmake
  ${PROJECT_BINARY_DIR}/xorcube-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module IN ITEMS xorcube xorcube-signal xorcube-io)
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
