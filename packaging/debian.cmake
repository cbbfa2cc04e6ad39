# The Debian packages that `cpack` builds: proflens, proflens-gui and libproflens-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)

# The maintainer is whoever made the last commit. Outside a clone, pass -DCPACK_PACKAGE_CONTACT.
if(NOT CPACK_PACKAGE_CONTACT)
  execute_process(COMMAND git log -1 "--format=%cn <%ce>" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE CPACK_PACKAGE_CONTACT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

set(CPACK_DEBIAN_CLI_PACKAGE_NAME proflens)
set(CPACK_DEBIAN_CLI_DESCRIPTION "Reads perf.data, gmon.out, callgrind and other profiles. It repairs cycles,
validates stacks, compares runs, and converts profiles for KCachegrind and
other viewers.")
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS "proflens-gui, kcachegrind, linux-perf")

set(CPACK_DEBIAN_GUI_PACKAGE_NAME proflens-gui)
set(CPACK_DEBIAN_GUI_DESCRIPTION "The Qt viewer, which `proflens view` starts.")
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "proflens (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libproflens-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library, its headers and its CMake package.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libabsl-dev, libarchive-dev, libdeflate-dev, libfmt-dev, liblzma-dev, \
libpugixml-dev, libre2-dev, libzstd-dev, llvm-${LLVM_VERSION_MAJOR}-dev, pkgconf, zlib1g-dev")

include(CPack)
