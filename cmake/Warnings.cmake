# Turns on the project's warnings for one of its own targets. They never reach users' targets.
function(poolbench_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         -Wno-missing-field-initializers
                         # The peers' headers use fences, which ThreadSanitizer cannot follow.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>
                         # From version 13, GCC suspects any lookup that takes a temporary name.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>
                         $<$<BOOL:${POOLBENCH_WERROR}>:-Werror>)
endfunction()
