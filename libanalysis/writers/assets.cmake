# Embeds the scripts and style sheets of exported pictures as proflens::assets::flame_js and so on.
file(GLOB assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(definitions "")
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${asset} text)
  string(APPEND definitions "inline constexpr std::string_view ${name} = R\"asset(${text})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/picture-assets.h @ONLY CONTENT
     "#pragma once\n#include <string_view>\nnamespace proflens::assets {\n@definitions@}\n")
target_include_directories(proflens_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
