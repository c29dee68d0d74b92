#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include <poolbench/parameters.hpp>

#include "base/random.hpp"

namespace poolbench::detail {

/// The longest mean that a workload's durations may have.
inline constexpr std::chrono::seconds kLongestMean{10};

/// The `dist=` parameter: a factor with mean 1 by which each task's duration is multiplied.
/// Factors come from a table of evenly spaced quantiles, so a draw is cheap, the mean is exact and
/// the tail is bounded.
class Spread {
 public:
  explicit Spread(Parameters& parameters);

  [[nodiscard]] double factor(std::uint64_t seed, std::uint64_t id) const {
    return factors_.empty() ? 1 : factors_[draw(seed, id) % kQuantiles];
  }

  [[nodiscard]] std::chrono::nanoseconds longest(std::chrono::nanoseconds mean) const {
    return std::chrono::round<std::chrono::nanoseconds>(mean *
                                                        (factors_.empty() ? 1 : factors_.back()));
  }

 private:
  static constexpr std::size_t kQuantiles = 4096;

  std::vector<double> factors_;
};

}  // namespace poolbench::detail
