#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include <poolbench/detail/fork_join/fork_each.hpp>

namespace poolbench::detail {

/// Sums `size` numbers from `first` on, in a tree of tasks with ten children each.
struct Skynet {
  static constexpr int kChildren = 10;

  std::uint64_t first;
  std::uint64_t size;

  template <class Pool>
  std::uint64_t solve(Pool& pool) const {
    if (size == 1) return first;
    const std::uint64_t share = size / kChildren;
    std::array<std::uint64_t, kChildren> sums{};
    fork_each(pool, 0, kChildren,
              [&](int i) { sums[i] = Skynet{first + i * share, share}.solve(pool); });
    return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
  }
};

}  // namespace poolbench::detail
