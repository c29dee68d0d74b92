find_package(Threads REQUIRED)

add_library(poolbench_pools INTERFACE)
add_library(poolbench::pools ALIAS poolbench_pools)
set_target_properties(poolbench_pools PROPERTIES EXPORT_NAME pools)
target_include_directories(poolbench_pools INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(poolbench_pools INTERFACE cxx_std_20)
target_link_libraries(poolbench_pools INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
