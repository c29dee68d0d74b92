# Run as a script at every build: writes TEMPLATE to OUTPUT with the commit of the folder SOURCE, if
# that changes OUTPUT. It leaves git's index alone.
function(ask_git answer)
  execute_process(COMMAND git --no-optional-locks ${ARGN} WORKING_DIRECTORY ${SOURCE}
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${answer} "${output}" PARENT_SCOPE)
endfunction()

ask_git(tracked ls-files CMakeLists.txt)
ask_git(commit rev-parse --verify --short=12 HEAD)
ask_git(changes status --porcelain --untracked-files=no)
if(tracked STREQUAL "" OR commit STREQUAL "")
  set(commit unknown)
elseif(NOT changes STREQUAL "")
  string(APPEND commit -dirty)
endif()
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
