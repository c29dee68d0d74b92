#include "harness/statistics/quantiles.hpp"

#include <algorithm>
#include <cmath>

namespace poolbench::detail {

double quantile(std::span<const double> sorted, double fraction) {
  // The slack keeps a product such as 0.07 * 100 from rounding up to the next rank.
  const double rank = std::ceil(fraction * static_cast<double>(sorted.size()) - 1e-7);
  return sorted[static_cast<std::size_t>(std::max(rank, 1.0)) - 1];
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double steady_p99(std::span<const double> in_arrival_order) {
  std::vector<double> p99s;
  for (auto rest = in_arrival_order; !rest.empty();) {
    const auto part = rest.first(rest.size() < 2 * kSteadyWindow ? rest.size() : kSteadyWindow);
    std::vector<double> window(part.begin(), part.end());
    std::sort(window.begin(), window.end());
    p99s.push_back(quantile(window, 0.99));
    rest = rest.subspan(part.size());
  }
  return median(std::move(p99s));
}

}  // namespace poolbench::detail
