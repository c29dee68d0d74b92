// The Bencher Metric Format: benchmark name to measure slug to {value, lower_value, upper_value}.
#include <algorithm>

#include "harness/output/export.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {
namespace {

std::string export_bencher(const Results& results) {
  Json benchmarks = Json::object();
  for (const Cell& cell : results.cells) {
    for (const auto& [metric, value] : cell.metrics) {
      std::string slug = metric->name;
      std::ranges::replace(slug, '_', '-');
      benchmarks[cell.key.name()][slug] = {
          {"value", value.median}, {"lower_value", value.low}, {"upper_value", value.high}};
    }
  }
  return json_text(benchmarks, 2) + '\n';
}

const bool kBencherAdded = export_formats().add({"bencher", export_bencher});

}  // namespace
}  // namespace poolbench::detail
