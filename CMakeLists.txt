cmake_minimum_required(VERSION 3.25)
project(proflens VERSION 0.1.0 DESCRIPTION "Offline profile toolkit" LANGUAGES C CXX)

include(CMakeDependentOption)
option(PROFLENS_CLI "Build the proflens program" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(PROFLENS_GUI "Build the Qt viewer, if Qt is found" ${PROJECT_IS_TOP_LEVEL} PROFLENS_CLI OFF)
cmake_dependent_option(PROFLENS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} PROFLENS_CLI OFF)
option(PROFLENS_FUZZERS "Build the libFuzzer targets (needs Clang and PROFLENS_TESTS)" OFF)
option(PROFLENS_WERROR "Treat compiler warnings as errors" OFF)

# Inside another project, these choices are that project's.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Both are false alarms in libstdc++ 12: GCC on std::string concatenation, and Clang on std::stable_sort.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations> $<$<BOOL:${PROFLENS_WERROR}>:-Werror>)
# Every shared library that is loaded but unused costs start-up time.
add_link_options(LINKER:--as-needed LINKER:--gc-sections)
# Only this project sees the library's private headers.
include_directories(libanalysis)

if(PROJECT_IS_TOP_LEVEL OR PROFLENS_GUI)
  include(GNUInstallDirs)
endif()
include(cmake/proflens-dependencies.cmake)

add_subdirectory(libanalysis)
if(PROFLENS_CLI)
  add_subdirectory(cli)
endif()
if(PROFLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROFLENS_GUI)
  add_subdirectory(gui)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()
