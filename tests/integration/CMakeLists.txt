find_package(Boost 1.74 REQUIRED CONFIG)

poolbench_test(integration_test ${CMAKE_CURRENT_SOURCE_DIR} poolbench::pools Boost::headers)
# Asio 1.74 looks for Clang's coroutines under their name from before C++20.
set_source_files_properties(asio_test.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_ASIO_HAS_CO_AWAIT)
# GCC warns about a coroutine in an anonymous namespace of any file but the main one.
set_target_properties(integration_test PROPERTIES UNITY_BUILD OFF)

add_library(guest OBJECT guest.cpp)
target_include_directories(guest PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(guest PRIVATE poolbench::pools)
target_compile_options(guest PRIVATE -O0 -fPIC -fvisibility=hidden -fvisibility-inlines-hidden)
poolbench_warnings(guest)
add_library(linked_guest SHARED $<TARGET_OBJECTS:guest>)
add_library(loaded_guest MODULE $<TARGET_OBJECTS:guest>)
target_link_libraries(integration_test PRIVATE linked_guest ${CMAKE_DL_LIBS})
add_dependencies(integration_test loaded_guest)
set_source_files_properties(library_test.cpp PROPERTIES
  COMPILE_DEFINITIONS LOADED_GUEST="$<TARGET_FILE:loaded_guest>")

add_executable(prime_server ${PROJECT_SOURCE_DIR}/examples/server/prime_server.cpp)
target_link_libraries(prime_server PRIVATE poolbench::pools Boost::headers)
target_compile_options(prime_server PRIVATE -O0)
poolbench_warnings(prime_server)
add_dependencies(integration_test prime_server)
set_source_files_properties(server_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PRIME_SERVER="$<TARGET_FILE:prime_server>")
