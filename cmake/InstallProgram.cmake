# The command line, its man page and its shell completion.

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(wavelane_cli PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin}
                                              INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS wavelane_cli)
install(DIRECTORY tools/estimate/boards DESTINATION ${CMAKE_INSTALL_DATADIR}/wavelane FILES_MATCHING PATTERN *.json)

function(install_manual form name folder)
  set(page ${PROJECT_BINARY_DIR}/manual.${form})
  add_custom_command(OUTPUT ${page} COMMAND wavelane_cli manual ${form} > ${page}
                     DEPENDS wavelane_cli VERBATIM)
  target_sources(wavelane_manual PRIVATE ${page})
  install(FILES ${page} DESTINATION ${folder} RENAME ${name})
endfunction()

add_custom_target(wavelane_manual ALL)
install_manual(man wavelane.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_manual(bash wavelane ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_manual(zsh _wavelane ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
