#pragma once

#include <cstdint>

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

}  // namespace poolbench::detail
