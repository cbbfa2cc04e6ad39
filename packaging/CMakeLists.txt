# What `cmake --install` installs, in the components library, cli and gui. gui/ adds its own files.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/proflens)
configure_file(proflens-config.cmake.in proflens-config.cmake @ONLY)
write_basic_package_version_file(proflens-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS proflens_analysis EXPORT proflens-targets COMPONENT library)
install(EXPORT proflens-targets NAMESPACE proflens:: DESTINATION ${package_folder} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/proflens-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/proflens-config-version.cmake
              ${PROJECT_SOURCE_DIR}/cmake/proflens-dependencies.cmake
        DESTINATION ${package_folder} COMPONENT library)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/proflens TYPE INCLUDE COMPONENT library)

if(PROFLENS_CLI)
  install(TARGETS proflens COMPONENT cli)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT cli OPTIONAL)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT cli)

  set(programs proflens)
  if(TARGET proflens-gui)
    list(APPEND programs proflens-gui)
  endif()
  # For scripts/run, which need not know whether Qt was found.
  add_custom_target(programs)
  add_dependencies(programs ${programs})

  # The programs describe their own options, so they must be able to run here.
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(manual)
  endif()
endif()

if(PROFLENS_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/packaging tests)
endif()

include(debian.cmake)
