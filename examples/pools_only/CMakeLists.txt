# Uses a pool as a library, which needs none of the benchmark's dependencies.
cmake_minimum_required(VERSION 3.16)
project(squares CXX)

find_package(poolbench REQUIRED)
add_executable(squares squares.cpp)
target_link_libraries(squares PRIVATE poolbench::pools)
