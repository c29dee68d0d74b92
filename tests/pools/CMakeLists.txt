poolbench_test(pools_test ${CMAKE_CURRENT_SOURCE_DIR} poolbench::pools)
