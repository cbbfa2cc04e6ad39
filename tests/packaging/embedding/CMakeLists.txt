# A project that builds the example through FetchContent, and fails if any setting of proflens reaches it.
# Pass -DREPOSITORY=URL, or -DFETCHCONTENT_SOURCE_DIR_PROFLENS=FOLDER.
cmake_minimum_required(VERSION 3.25)
project(embedding VERSION 2.0 LANGUAGES CXX)

function(describe_settings result)
  foreach(variable CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_RELEASE CMAKE_CXX_STANDARD CMAKE_MODULE_PATH
                   CMAKE_EXE_LINKER_FLAGS CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_RUNTIME_OUTPUT_DIRECTORY
                   CMAKE_PROJECT_VERSION CMAKE_INSTALL_LIBDIR CPACK_GENERATOR BUILD_SHARED_LIBS BUILD_TESTING)
    string(APPEND text " ${variable}=${${variable}}")
  endforeach()
  foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    get_directory_property(value ${property})
    string(APPEND text " ${property}=${value}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

include(FetchContent)
describe_settings(before)
FetchContent_Declare(proflens GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
FetchContent_MakeAvailable(proflens)
describe_settings(after)

if(NOT before STREQUAL after)
  message(FATAL_ERROR "proflens changed this project's settings from\n${before}\nto\n${after}")
endif()
get_target_property(options proflens::analysis INTERFACE_COMPILE_OPTIONS)
if(options OR TARGET proflens OR TARGET proflens-tests OR TARGET proflens-gui)
  message(FATAL_ERROR "proflens added more than its library")
endif()

add_executable(hottest ../../../examples/hottest/hottest.cpp)
target_link_libraries(hottest PRIVATE proflens::analysis)
