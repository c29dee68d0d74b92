find_package(Boost 1.74 REQUIRED CONFIG)

poolbench_test(integration_test ${CMAKE_CURRENT_SOURCE_DIR} poolbench::pools Boost::headers)
# Asio 1.74 looks for Clang's coroutines under their name from before C++20.
set_source_files_properties(asio_test.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_ASIO_HAS_CO_AWAIT)
# GCC warns about a coroutine in an anonymous namespace of any file but the main one.
set_target_properties(integration_test PROPERTIES UNITY_BUILD OFF)
