find_package(GTest REQUIRED)

# poolbench_test(<name> <folder> <libraries>...) makes one GoogleTest program of a folder's
# *_test.cpp files.
function(poolbench_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  poolbench_warnings(${name})
  # This halves their build time. The soak and `check` run the pools optimised.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(integration)
add_subdirectory(models)
add_subdirectory(pools)
if(POOLBENCH_HARNESS)
  add_subdirectory(check)
  add_subdirectory(command)
  add_subdirectory(fuzz)
  add_subdirectory(harness)
  add_subdirectory(parsers)
  add_subdirectory(trace)
  add_test(NAME stealing_soak COMMAND stealing_soak 3)
endif()
