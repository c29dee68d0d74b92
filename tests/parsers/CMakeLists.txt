find_package(rapidcheck REQUIRED)
poolbench_test(parsers_test ${CMAKE_CURRENT_SOURCE_DIR} poolbench::workloads fmt::fmt rapidcheck)
