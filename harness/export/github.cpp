// github-action-benchmark's customSmallerIsBetter and customBiggerIsBetter. Each is a list of
// {name, unit, value}, with optional `range` and `extra` strings, for metrics of one direction.
#include <fmt/core.h>

#include "harness/export/formats.hpp"
#include "harness/results/metrics.hpp"

namespace poolbench::detail {
namespace {

std::string export_github(const Results& results, Metric::Better better) {
  Json entries = Json::array();
  for (const Cell& cell : results.cells) {
    for (const Metric& metric : kMetrics) {
      const Estimate* value = cell.find(metric.name);
      if (value == nullptr || metric.better != better) continue;
      entries.push_back({{"name", fmt::format("{} {}", cell.name(), metric.name)},
                         {"unit", metric.unit},
                         {"value", value->median},
                         {"range", fmt::format("\u00b1 {:g}", (value->high - value->low) / 2)},
                         {"extra", fmt::format("median of {} trials", cell.trials)}});
    }
  }
  return json_text(entries, 2) + '\n';
}

}  // namespace

std::string export_github_smaller(const Results& results) {
  return export_github(results, Metric::Better::lower);
}

std::string export_github_bigger(const Results& results) {
  return export_github(results, Metric::Better::higher);
}

}  // namespace poolbench::detail
