# A server that uses Boost.Asio for its sockets and a bounded pool for its work.
cmake_minimum_required(VERSION 3.16)
project(prime_server CXX)

find_package(poolbench REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
add_executable(prime_server prime_server.cpp)
target_link_libraries(prime_server PRIVATE poolbench::pools Boost::headers)
