#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include <poolbench/detail/fork_join/fork_each.hpp>

namespace poolbench::detail {

/// Counts the ways to finish a board, with one task for each legal square of the next row.
struct NQueens {
  static constexpr int kLargest = 13;

  // One bit for each column: those of the board, and those attacked in each direction.
  std::uint32_t board;
  std::uint32_t down = 0;
  std::uint32_t left = 0;
  std::uint32_t right = 0;

  template <class Pool>
  std::uint64_t solve(Pool& pool) const {
    if (down == board) return 1;
    std::array<std::uint32_t, kLargest> squares{};
    int count = 0;
    for (std::uint32_t open = board & ~(down | left | right); open != 0; open &= open - 1) {
      squares[count++] = open & -open;
    }
    std::array<std::uint64_t, kLargest> ways{};
    fork_each(pool, 0, count, [&](int i) {
      const std::uint32_t queen = squares[i];
      ways[i] = NQueens{board, down | queen, (left | queen) << 1, (right | queen) >> 1}.solve(pool);
    });
    return std::accumulate(ways.begin(), ways.begin() + count, std::uint64_t{0});
  }
};

}  // namespace poolbench::detail
