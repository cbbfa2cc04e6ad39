find_package(Catch2 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_executable(proflens-library-bench EXCLUDE_FROM_ALL bench/library_bench.cpp)
target_link_libraries(proflens-library-bench PRIVATE proflens::analysis)

add_library(proflens_test_folder STATIC builders/temporary_folder.cpp)
target_include_directories(proflens_test_folder PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(proflens_test_folder PUBLIC proflens::analysis)

# What every test program shares, the viewer's too.
file(GLOB builders CONFIGURE_DEPENDS builders/*.cpp)
list(FILTER builders EXCLUDE REGEX "/temporary_folder.cpp$")
add_library(proflens_test_builders STATIC ${builders})
target_link_libraries(proflens_test_builders PUBLIC proflens_test_folder Catch2::Catch2 nlohmann_json::nlohmann_json)
target_link_libraries(proflens_test_builders PRIVATE PkgConfig::PROFLENS_LIBRARIES)
# Test code is quick to run and slow to optimise.
target_compile_options(proflens_test_builders PUBLIC -O0)
set_source_files_properties(builders/locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "PROFLENS_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PROFLENS_PROGRAM=\"$<TARGET_FILE:proflens>\"")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/gui/")
add_executable(proflens-tests main.cpp ${sources})
target_link_libraries(proflens-tests PRIVATE proflens_test_builders)
add_dependencies(proflens-tests proflens)
add_test(NAME library-and-cli COMMAND proflens-tests)

add_subdirectory(fuzz)
