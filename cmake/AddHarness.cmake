# Defines poolbench::harness and poolbench::workloads from source, for the first runner of a project
# that fetched poolbench. A project that uses only the pools never needs their dependencies.
function(poolbench_add_harness)
  set(POOLBENCH_HARNESS ON)
  set(POOLBENCH_INSTALL OFF)
  set(POOLBENCH_TESTS OFF)
  set(CMAKE_UNITY_BUILD ON)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH source)
  add_subdirectory(${source} ${CMAKE_BINARY_DIR}/poolbench-harness EXCLUDE_FROM_ALL)
endfunction()
