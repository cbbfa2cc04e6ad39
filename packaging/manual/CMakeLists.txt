# The man page and the shell completions, generated from the options that the programs declare.
file(GLOB generators CONFIGURE_DEPENDS *.awk)
set(program_files "")
foreach(program IN LISTS programs)
  list(APPEND program_files $<TARGET_FILE:${program}>)
endforeach()
set(generated proflens.1 proflens.bash _proflens proflens.fish)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/generate.sh ${PROJECT_VERSION} ${PROJECT_DESCRIPTION} ${program_files}
  DEPENDS generate.sh ${generators} ${programs} VERBATIM)
add_custom_target(manual ALL DEPENDS ${generated})

set(here ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${here}/proflens.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT cli)
install(FILES ${here}/proflens.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME proflens COMPONENT cli)
install(FILES ${here}/_proflens DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT cli)
install(FILES ${here}/proflens.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d COMPONENT cli)
