# scripts/fuzz.sh links and runs these. Compiling them here keeps them in step with the code.
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
add_library(fuzz_targets OBJECT ${sources})
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD OFF)
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets PRIVATE poolbench::harness)
target_compile_options(fuzz_targets PRIVATE -O0)
poolbench_warnings(fuzz_targets)
