// The Bencher Metric Format. In version 0 a benchmark's name leads to its measures, and in version
// 1 to a list of its variants, each with its parameters and measures.
#include <algorithm>

#include "harness/output/export.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {
namespace {

Json bencher_measures(const Cell& cell) {
  Json measures;
  for (const auto& [metric, value] : cell.metrics) {
    std::string slug = metric->name;
    std::ranges::replace(slug, '_', '-');
    measures[slug] = {
        {"value", value.median}, {"lower_value", value.low}, {"upper_value", value.high}};
  }
  return measures;
}

template <int kVersion>
std::string export_bencher(const Results& results) {
  Json benchmarks = Json::object();
  for (const Cell& cell : results.cells) {
    const Json measures = bencher_measures(cell);
    if (measures.empty()) continue;
    if (kVersion == 0) {
      benchmarks[cell.key.name()] = measures;
    } else {
      // A label may be longer than a parameter's text may be, so those stay in the name.
      benchmarks[cell.key.pool.text() + "/" + cell.key.workload.text()].push_back(
          {{"parameters", {{"workers", cell.key.workers}}}, {"measures", measures}});
    }
  }
  return json_text(benchmarks, 2) + '\n';
}

const bool kBencherAdded = export_formats().add({"bencher", export_bencher<0>});
const bool kBencherOneAdded = export_formats().add({"bencher-v1", export_bencher<1>});

}  // namespace
}  // namespace poolbench::detail
