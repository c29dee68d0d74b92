// Adds a pool or a workload to the poolbench command. See docs/plugging-in.md.
#pragma once

#include <poolbench/context.hpp>
#include <poolbench/detail/pool_entry.hpp>
#include <poolbench/detail/user_workload.hpp>
#include <poolbench/parameters.hpp>
#include <poolbench/pool_traits.hpp>
#include <poolbench/pool_types.hpp>

/// POOLBENCH_POOL("mine", MyPool); at namespace scope.
#define POOLBENCH_POOL(name, ...) \
  POOLBENCH_DETAIL_BEFORE_MAIN(::poolbench::detail::add_pool<__VA_ARGS__>(name))

/// POOLBENCH_WORKLOAD("mine", MyTask); at namespace scope.
#define POOLBENCH_WORKLOAD(name, ...) \
  POOLBENCH_DETAIL_BEFORE_MAIN(::poolbench::detail::add_user_workload<__VA_ARGS__>(name))

#define POOLBENCH_DETAIL_BEFORE_MAIN(...) \
  [[maybe_unused]] static const bool POOLBENCH_DETAIL_NAME(__COUNTER__) = __VA_ARGS__
#define POOLBENCH_DETAIL_NAME(number) POOLBENCH_DETAIL_PASTE(number)
#define POOLBENCH_DETAIL_PASTE(number) poolbench_registered_##number
