// Intervals from order statistics. They assume independent values, and nothing about their shape.
#pragma once

#include <cstddef>
#include <vector>

namespace poolbench::detail {

struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;

  [[nodiscard]] bool overlaps(const Estimate& other) const {
    return low <= other.high && other.low <= high;
  }
};

/// The largest k for which the kth smallest and kth largest of `count` values miss the true median
/// with a probability of at most `risk`. 0 if even the extremes do not reach that.
std::size_t median_rank(std::size_t count, double risk);

/// The median and its interval, which is the whole range where median_rank is 0.
Estimate estimate_median(std::vector<double> values, double risk = 0.05);

/// Like median_rank, for values that come one by one and are looked at after each. The chance that
/// any of all those intervals misses is at most `risk`, so one may stop at any of them.
std::size_t sequential_rank(std::size_t count, double risk);

/// The median, between the `rank`th smallest and largest value, or between the extremes for 0.
Estimate between_ranks(std::vector<double> values, std::size_t rank);

/// Like median_rank, among all differences between two unpaired samples (Mann and Whitney).
std::size_t shift_rank(std::size_t first_count, std::size_t second_count, double risk);

/// The factor from `before` to `after`, which are unpaired and positive: the median of the ratios
/// of all pairs (Hodges and Lehmann). The interval is their whole range where shift_rank is 0.
Estimate estimate_factor(const std::vector<double>& before, const std::vector<double>& after,
                         double risk);

}  // namespace poolbench::detail
