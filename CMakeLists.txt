cmake_minimum_required(VERSION 3.25)
project(proflens VERSION 0.1.0 DESCRIPTION "Offline profile toolkit" LANGUAGES C CXX)

option(PROFLENS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PROFLENS_GUI "Build the Qt viewer" ${PROJECT_IS_TOP_LEVEL})
option(PROFLENS_FUZZERS "Build the libFuzzer targets (needs Clang and PROFLENS_TESTS)" OFF)
option(PROFLENS_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Both are false alarms in libstdc++ 12: GCC on std::string concatenation, and Clang on std::stable_sort.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations> $<$<BOOL:${PROFLENS_WERROR}>:-Werror>)
# Every shared library that is loaded but unused costs start-up time.
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

include(GNUInstallDirs)
include(cmake/proflens-dependencies.cmake)

add_subdirectory(libanalysis)
add_subdirectory(cli)
if(PROFLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROFLENS_GUI)
  add_subdirectory(gui)
endif()
