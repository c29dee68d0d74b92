#pragma once

#include <cstddef>
#include <cstdint>

#include <poolbench/detail/fork_join/fork_each.hpp>

namespace poolbench::detail {

/// Adds the product of two square matrices to a third, quadrant by quadrant. Returns how many
/// blocks were multiplied.
struct Matmul {
  const float* a;
  const float* b;
  float* product;
  std::size_t size;
  std::size_t stride;
  std::size_t block;

  /// Compiled once, so that every pool runs the same instructions.
  void multiply_block() const;

  template <class Pool>
  std::uint64_t solve(Pool& pool) const {
    if (size <= block) {
      multiply_block();
      return 1;
    }
    const std::size_t half = size / 2;
    const auto at = [&](std::size_t row, std::size_t column) {
      return (row * stride + column) * half;
    };
    std::uint64_t blocks[4] = {};
    fork_each(pool, 0, 4, [&](int quadrant) {
      const std::size_t row = quadrant / 2;
      const std::size_t column = quadrant % 2;
      // Both terms add to the same quadrant, so they run one after the other.
      for (std::size_t k = 0; k < 2; ++k) {
        const Matmul term{
            a + at(row, k), b + at(k, column), product + at(row, column), half, stride, block};
        blocks[quadrant] += term.solve(pool);
      }
    });
    return blocks[0] + blocks[1] + blocks[2] + blocks[3];
  }
};

}  // namespace poolbench::detail
