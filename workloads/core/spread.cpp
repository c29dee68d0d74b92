#include "workloads/core/spread.hpp"

#include <cmath>
#include <numeric>

namespace poolbench::detail {

Spread::Spread(Parameters& parameters) {
  constexpr double kParetoShape = 1.5;
  const std::string name = parameters.choice("dist", {"fixed", "exp", "pareto"});
  if (name == "fixed") return;
  for (std::size_t i = 0; i < kQuantiles; ++i) {
    const double tail = 1 - (static_cast<double>(i) + 0.5) / kQuantiles;
    factors_.push_back(name == "exp" ? -std::log(tail) : std::pow(tail, -1 / kParetoShape));
  }
  const double mean = std::accumulate(factors_.begin(), factors_.end(), 0.0) / kQuantiles;
  for (double& value : factors_) value /= mean;
}

}  // namespace poolbench::detail
