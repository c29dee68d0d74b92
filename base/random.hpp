#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace poolbench::detail {

/// The `index`th value of the SplitMix64 sequence that `seed` starts. It has no state, so a task
/// draws the same value whichever thread runs it, and whichever standard library was used.
constexpr std::uint64_t draw(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Uniform in [0, 1).
constexpr double draw_fraction(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(draw(seed, index) >> 11) * 0x1p-53;
}

/// The seed of every trial in a round, so that all pools meet the same arrivals. It has 53 bits, to
/// survive JSON readers that have only doubles.
constexpr std::uint64_t round_seed(std::uint64_t seed, std::uint64_t round) {
  return draw(seed, round) >> 11;
}

/// The numbers from 0 to count - 1 in seeded random order.
inline std::vector<std::size_t> shuffled(std::size_t count, std::uint64_t seed) {
  // std::shuffle gives different orders with different standard libraries.
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [seed](std::size_t a, std::size_t b) { return draw(seed, a) < draw(seed, b); });
  return order;
}

}  // namespace poolbench::detail
