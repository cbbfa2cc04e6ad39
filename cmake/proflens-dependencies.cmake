# The libraries that proflens::analysis links.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
pkg_check_modules(PROFLENS_LIBRARIES REQUIRED IMPORTED_TARGET libdeflate liblzma libzstd pugixml re2 zlib)

# The shared libarchive loads XML, Unicode and crypto libraries at start-up; only its decompressors are used.
find_library(PROFLENS_LIBARCHIVE NAMES libarchive.a archive REQUIRED)

# LLVM's package accepts only an exact version, so the range is checked here.
find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-19 /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "proflens needs LLVM 19 or later, but found ${LLVM_VERSION}. Set LLVM_DIR.")
endif()
