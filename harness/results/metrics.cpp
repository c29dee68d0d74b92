#include "harness/results/metrics.hpp"

#include <fmt/core.h>

#include <string_view>
#include <vector>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {

std::string Metric::show(double value) const {
  const std::string_view kind = unit;
  if (kind == "ns") return show_ns(value);
  if (kind == "cores") return fmt::format("{:.3g} cores", value);
  return show_count(value) + (kind == "1/s" ? "/s" : kind == "bytes" ? "B" : "");
}

const Metric& find_metric(const std::string& name) {
  std::vector<std::string> known;
  for (const Metric& metric : kMetrics) {
    if (normalized(name) == metric.name) return metric;
    known.emplace_back(metric.name);
  }
  throw unknown_name("metric", name, known);
}

}  // namespace poolbench::detail
