cmake_minimum_required(VERSION 3.25)
project(poolbench VERSION 1.0.0 DESCRIPTION "Compare C++ thread pools" LANGUAGES CXX)

option(POOLBENCH_HARNESS "Build the poolbench command, not only the pools" ${PROJECT_IS_TOP_LEVEL})
option(POOLBENCH_TESTS "Build the tests" OFF)
option(POOLBENCH_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Warnings.cmake)

add_subdirectory(pools)
if(POOLBENCH_HARNESS)
  add_subdirectory(workloads)
  add_subdirectory(harness)
endif()
if(POOLBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
