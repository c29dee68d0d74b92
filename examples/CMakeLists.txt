# A project of its own, built against an installed poolbench. See docs/plugging-in.md.
cmake_minimum_required(VERSION 3.16)
project(my_bench CXX)

find_package(poolbench REQUIRED)
poolbench_add_runner(my_bench my_pool.cpp my_workload.cpp)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(glib IMPORTED_TARGET glib-2.0)
endif()
if(glib_FOUND)
  target_sources(my_bench PRIVATE glib_pool.cpp)
  target_link_libraries(my_bench PRIVATE PkgConfig::glib)
else()
  message(STATUS "For the pool 'glib', install libglib2.0-dev and pkg-config")
endif()
