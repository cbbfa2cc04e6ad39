find_package(CLI11 CONFIG REQUIRED)

# The options that the viewer takes too.
set(shared_sources ${CMAKE_CURRENT_SOURCE_DIR}/arguments.cpp ${CMAKE_CURRENT_SOURCE_DIR}/profile_options.cpp)
add_library(proflens_cli_options STATIC ${shared_sources})
target_include_directories(proflens_cli_options PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(proflens_cli_options PUBLIC proflens::analysis PRIVATE CLI11::CLI11)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${shared_sources})
add_executable(proflens ${sources})
target_link_libraries(proflens PRIVATE proflens_cli_options)
