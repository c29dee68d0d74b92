#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "harness/statistics/intervals.hpp"
#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST(Intervals, LookingAfterEveryValueKeepsTheRisk) {
  std::mt19937_64 random(3);
  const auto misses = [&](auto rank) {
    std::vector<std::size_t> ranks;
    for (std::size_t count = 0; count <= 200; ++count) ranks.push_back(rank(count, 0.05));
    int missed = 0;
    for (int walk = 0; walk < 4000; ++walk) {
      std::size_t below = 0;
      bool ever = false;
      for (std::size_t count = 1; count <= 200 && !ever; ++count) {
        below += random() % 2;
        ever = std::min(below, count - below) < ranks[count];
      }
      missed += ever ? 1 : 0;
    }
    return missed / 4000.0;
  };
  EXPECT_NEAR(misses(sequential_rank), 0.048, 0.008);
  EXPECT_GT(misses(median_rank), 0.2);
}

TEST(Quantiles, AreExactOrderStatistics) {
  EXPECT_EQ(quantile(one_to(100), 0), 1);
  EXPECT_EQ(quantile(one_to(100), 0.07), 7);
  EXPECT_EQ(quantile(one_to(100), 0.99), 99);
  EXPECT_EQ(quantile(one_to(101), 0.99), 100);
  EXPECT_EQ(quantile(one_to(1), 0.999), 1);
  EXPECT_EQ(median({4, 1, 3}), 3);
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
}

TEST(Quantiles, SteadyP99IgnoresOneBadWindowButNotABadHabit) {
  std::vector<double> latencies(2500, 1);
  std::fill_n(latencies.begin() + 600, 100, 50);
  EXPECT_EQ(steady_p99(latencies), 1);
  for (std::size_t i = 0; i < latencies.size(); i += 50) latencies[i] = 9;
  EXPECT_EQ(steady_p99(latencies), 9);
  EXPECT_EQ(steady_p99(one_to(999)), 990);
}

// The ranks are one more than the critical values in the standard tables of the two tests.
TEST(Intervals, MedianRanksMatchTheSignTest) {
  for (const auto& [count, rank] :
       {std::pair{5U, 0U}, {6, 1}, {9, 2}, {12, 3}, {20, 6}, {30, 10}, {100, 40}}) {
    EXPECT_EQ(median_rank(count, 0.05), rank) << count;
  }
  for (const auto& [count, rank] : {std::pair{7U, 0U}, {8, 1}, {30, 8}, {100, 37}}) {
    EXPECT_EQ(median_rank(count, 0.01), rank) << count;
  }
  const Estimate estimate = estimate_median(one_to(20));
  EXPECT_EQ(std::tuple(estimate.low, estimate.median, estimate.high), std::tuple(6, 10.5, 15));
}

TEST(Intervals, ShiftRanksMatchMannAndWhitney) {
  EXPECT_EQ(shift_rank(3, 3, 0.05), 0U);
  EXPECT_EQ(shift_rank(4, 4, 0.05), 1U);
  EXPECT_EQ(shift_rank(5, 5, 0.05), 3U);
  EXPECT_EQ(shift_rank(12, 8, 0.05), 23U);
  EXPECT_EQ(shift_rank(20, 20, 0.05), 128U);
  EXPECT_EQ(shift_rank(20, 20, 0.01), 106U);
  EXPECT_NEAR(static_cast<double>(shift_rank(50, 50, 0.05)), 966, 1);
  EXPECT_DOUBLE_EQ(estimate_factor({1, 2}, {4, 8}, 0.05).median, 4);
}

enum class Noise { skewed, drifting, outliers };

class Coverage : public testing::TestWithParam<Noise> {
 protected:
  double measure(int moment) {
    const double spread =
        std::lognormal_distribution(0.0, GetParam() == Noise::skewed ? 1 : 0.1)(random_);
    if (GetParam() == Noise::drifting) return spread * (1 + 0.1 * moment);
    return GetParam() == Noise::outliers && random_() % 5 == 0 ? 100 * spread : spread;
  }

  std::mt19937_64 random_{7};
};

INSTANTIATE_TEST_SUITE_P(Noises, Coverage,
                         testing::Values(Noise::skewed, Noise::drifting, Noise::outliers));

TEST_P(Coverage, OfThePairedIntervalIsAsStated) {
  int covered = 0;
  for (int run = 0; run < 2000; ++run) {
    std::vector<double> ratios;
    for (int pair = 0; pair < 20; ++pair) {
      const int first = static_cast<int>(random_() % 2);
      const double baseline = measure(2 * pair + first);
      ratios.push_back(1.2 * measure(2 * pair + 1 - first) / baseline);
    }
    const Estimate ratio = estimate_median(ratios);
    covered += ratio.low <= 1.2 && 1.2 <= ratio.high ? 1 : 0;
  }
  EXPECT_NEAR(covered / 2000.0, 0.9586, 0.015);  // The exact coverage of ranks 6 and 15.
}

TEST_P(Coverage, OfTheUnpairedIntervalIsAtLeastAsStated) {
  int covered = 0;
  for (int run = 0; run < 1000; ++run) {
    std::vector<double> before;
    std::vector<double> after;
    for (int trial = 0; trial < 8; ++trial) {
      before.push_back(measure(trial));
      after.push_back(1.2 * measure(trial));
    }
    const Estimate factor = estimate_factor(before, after, 0.05);
    covered += factor.low <= 1.2 && 1.2 <= factor.high ? 1 : 0;
  }
  EXPECT_GE(covered, 930);
}

}  // namespace
}  // namespace poolbench::detail
