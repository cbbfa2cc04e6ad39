find_package(Qt6 6.4 QUIET COMPONENTS Widgets)
pkg_check_modules(GRAPHVIZ QUIET IMPORTED_TARGET libgvc)
find_library(GRAPHVIZ_DOT_LAYOUT gvplugin_dot_layout HINTS ${GRAPHVIZ_LIBDIR} PATH_SUFFIXES graphviz)
if(NOT Qt6Widgets_FOUND OR NOT GRAPHVIZ_FOUND OR NOT GRAPHVIZ_DOT_LAYOUT)
  message(NOTICE "proflens-gui is skipped: it needs Qt 6.4 Widgets and Graphviz (scripts/packages/viewer.txt).")
  return()
endif()

# One library serves the program, its tests and its benchmark.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
qt_wrap_cpp(sources session/session.h)
add_library(proflens_gui STATIC ${sources})
target_include_directories(proflens_gui PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(proflens_gui PUBLIC proflens_cli_options Qt6::Widgets PRIVATE PkgConfig::GRAPHVIZ ${GRAPHVIZ_DOT_LAYOUT})

add_executable(proflens-gui main.cpp)
target_link_libraries(proflens-gui PRIVATE proflens_gui)
# Graphviz keeps its plugins in a folder that the dynamic loader does not search.
cmake_path(GET GRAPHVIZ_DOT_LAYOUT PARENT_PATH plugin_folder)
set_target_properties(proflens-gui PROPERTIES INSTALL_RPATH ${plugin_folder})

install(TARGETS proflens-gui COMPONENT gui)
install(FILES desktop/proflens.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT gui)
install(FILES desktop/proflens.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT gui)
install(FILES desktop/proflens.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT gui)

if(PROFLENS_TESTS)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/gui/*.cpp)
  add_executable(proflens-gui-tests ${tests})
  target_link_libraries(proflens-gui-tests PRIVATE proflens_gui proflens_test_builders Qt6::Test)
  add_dependencies(proflens-gui-tests proflens proflens-gui)
  add_test(NAME viewer COMMAND proflens-gui-tests)
  set_tests_properties(viewer PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endif()

add_executable(proflens-gui-bench EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/viewer_bench.cpp)
target_link_libraries(proflens-gui-bench PRIVATE proflens_gui)
