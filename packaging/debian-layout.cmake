# Run by cpack on the staged files, for two of Debian's conventions.
set(share ${CPACK_TEMPORARY_DIRECTORY}/cli/usr/share)
if(EXISTS ${share}/man)
  execute_process(COMMAND gzip -9n ${share}/man/man1/proflens.1 COMMAND_ERROR_IS_FATAL ANY)
  # Debian's zsh searches site-functions only under /usr/local.
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
