#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace poolbench::detail {

/// The smallest value that at least `fraction` of the values do not exceed. `sorted` is not empty.
double quantile(std::span<const double> sorted, double fraction);

/// The middle value, or the mean of the middle two. `values` is not empty.
double median(std::vector<double> values);

inline constexpr std::size_t kSteadyWindow = 500;

/// The median of the P99s of consecutive windows. A remainder joins the last window.
double steady_p99(std::span<const double> in_arrival_order);

}  // namespace poolbench::detail
