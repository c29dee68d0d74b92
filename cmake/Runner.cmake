# poolbench_add_runner(<name> <sources>...) builds the whole poolbench command, with whatever pools
# and workloads the sources register.
function(poolbench_add_runner name)
  get_target_property(main poolbench::harness POOLBENCH_MAIN)
  get_target_property(charts poolbench::harness POOLBENCH_CHARTS)
  add_executable(${name} ${main} ${ARGN})
  target_compile_definitions(${name} PRIVATE POOLBENCH_CHARTS="${charts}")
  # Nothing refers to the objects that register the built-in pools and workloads.
  target_link_libraries(${name} PRIVATE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,poolbench::harness,poolbench::workloads>")
endfunction()
