# Copies HEADERS, and all that they include, from the folder FROM to the folder TO. The copies include each other as
# "proflens/...", so that folder names such as model/ cannot clash with those of a project that uses the library.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE stale RELATIVE ${TO} ${TO}/*.h)
set(copied "")
while(HEADERS)
  list(POP_FRONT HEADERS header)
  if(header IN_LIST copied)
    continue()
  endif()
  list(APPEND copied ${header})
  list(REMOVE_ITEM stale ${header})

  file(STRINGS ${FROM}/${header} includes REGEX "^#include")
  foreach(include IN LISTS includes)
    if(include MATCHES "\"(.+)\"")
      list(APPEND HEADERS ${CMAKE_MATCH_1})
    elseif(NOT include MATCHES "<([a-z_]+|fmt/.+)>")
      message(FATAL_ERROR "${header} is public, so it may use only the standard library and fmt: ${include}")
    endif()
  endforeach()

  file(READ ${FROM}/${header} text)
  string(REPLACE "#include \"" "#include \"proflens/" text "${text}")
  file(CONFIGURE OUTPUT ${TO}/${header} CONTENT "@text@" @ONLY)
endwhile()

foreach(header IN LISTS stale)
  file(REMOVE ${TO}/${header})
endforeach()
