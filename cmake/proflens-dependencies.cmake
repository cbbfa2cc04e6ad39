# The libraries that proflens::analysis links. The installed package reads this file too.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
pkg_check_modules(PROFLENS_LIBRARIES REQUIRED IMPORTED_TARGET libdeflate liblzma libzstd pugixml re2 zlib)

# The shared libarchive loads XML, Unicode and crypto libraries at start-up; only its decompressors are used.
find_library(PROFLENS_LIBARCHIVE NAMES libarchive.a archive REQUIRED)
if(NOT TARGET proflens::libarchive)
  add_library(proflens::libarchive UNKNOWN IMPORTED)
  set_target_properties(proflens::libarchive PROPERTIES IMPORTED_LOCATION ${PROFLENS_LIBARCHIVE})
endif()

# LLVM's package accepts only an exact version, so the range is checked here. PROFLENS_LLVM_VERSION and
# PROFLENS_LLVM_HINT are set by the installed package, which needs the LLVM that it was built with.
find_package(LLVM ${PROFLENS_LLVM_VERSION} CONFIG REQUIRED
             HINTS ${PROFLENS_LLVM_HINT} /usr/lib/llvm-19 /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "proflens needs LLVM 19 or later, but found ${LLVM_VERSION}. Set LLVM_DIR.")
endif()
