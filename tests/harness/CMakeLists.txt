poolbench_test(harness_test ${CMAKE_CURRENT_SOURCE_DIR} nlohmann_json::nlohmann_json
               "$<LINK_LIBRARY:WHOLE_ARCHIVE,poolbench::harness,poolbench::workloads>")
