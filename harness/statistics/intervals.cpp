#include "harness/statistics/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <map>
#include <utility>

#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

// How many of the values so far lie below the true median is a fair random walk. This follows the
// chance of each count among the walks whose interval has never yet missed on that side.
struct FairWalk {
  std::vector<double> chances{1};
  double missed = 0;
  std::vector<std::size_t> ranks{0};

  void step(double risk) {
    chances.push_back(0);
    for (std::size_t below = chances.size(); below-- > 0;) {
      chances[below] = (chances[below] + (below > 0 ? chances[below - 1] : 0)) / 2;
    }
    // Half of the risk may be spent by 12 values, and nine tenths by 60.
    const double allowed = risk / 2 * (1 - 6 / static_cast<double>(ranks.size()));
    std::size_t rank = ranks.back();
    while (missed + chances[rank] <= allowed) missed += std::exchange(chances[rank++], 0);
    ranks.push_back(rank);
  }
};

// How many of the orders of the two samples give each value of Mann and Whitney's U. These are the
// coefficients of a Gaussian binomial, built one factor at a time.
std::vector<long double> count_orders(std::size_t first_count, std::size_t second_count) {
  std::vector<long double> ways(first_count * second_count / 2 + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= first_count; ++i) {
    for (std::size_t u = ways.size(); u-- > second_count + i;)
      ways[u] -= ways[u - second_count - i];
    for (std::size_t u = i; u < ways.size(); ++u) ways[u] += ways[u - i];
  }
  return ways;
}

}  // namespace

Estimate between_ranks(std::vector<double> values, std::size_t rank) {
  std::sort(values.begin(), values.end());
  rank = std::max<std::size_t>(rank, 1);
  return {median(values), values[rank - 1], values[values.size() - rank]};
}

std::size_t sequential_rank(std::size_t count, double risk) {
  static std::map<double, FairWalk> walks;
  FairWalk& walk = walks[risk];
  while (walk.ranks.size() <= count) walk.step(risk);
  return walk.ranks[count];
}

std::size_t median_rank(std::size_t count, double risk) {
  const boost::math::binomial below(static_cast<double>(count), 0.5);
  std::size_t rank = 0;
  while (2 * rank < count && 2 * cdf(below, static_cast<double>(rank)) <= risk) ++rank;
  return rank;
}

Estimate estimate_median(std::vector<double> values, double risk) {
  const std::size_t rank = median_rank(values.size(), risk);
  return between_ranks(std::move(values), rank);
}

std::size_t shift_rank(std::size_t first_count, std::size_t second_count, double risk) {
  constexpr std::size_t kMostExact = 40;
  if (std::min(first_count, second_count) > kMostExact) {
    const auto pairs = static_cast<double>(first_count * second_count);
    const auto total = static_cast<double>(first_count + second_count);
    const boost::math::normal u(pairs / 2, std::sqrt(pairs * (total + 1) / 12));
    return static_cast<std::size_t>(std::max(0.0, boost::math::quantile(u, risk / 2)));
  }
  const auto orders =
      boost::math::binomial_coefficient<long double>(first_count + second_count, first_count);
  long double tail = 0;
  std::size_t rank = 0;
  for (const long double ways :
       count_orders(std::min(first_count, second_count), std::max(first_count, second_count))) {
    tail += ways;
    if (2 * tail > risk * orders) break;
    ++rank;
  }
  return rank;
}

Estimate estimate_factor(const std::vector<double>& before, const std::vector<double>& after,
                         double risk) {
  std::vector<double> ratios;
  for (const double old_value : before) {
    for (const double new_value : after) ratios.push_back(new_value / old_value);
  }
  return between_ranks(std::move(ratios), shift_rank(before.size(), after.size(), risk));
}

}  // namespace poolbench::detail
