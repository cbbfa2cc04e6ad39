find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(proflens ${sources})
target_link_libraries(proflens PRIVATE proflens::analysis CLI11::CLI11)
