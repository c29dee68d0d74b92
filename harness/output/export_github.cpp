// github-action-benchmark's customSmallerIsBetter and customBiggerIsBetter. Each is a list of
// {name, unit, value}, with optional `range` and `extra` strings, for metrics of one direction.
#include <fmt/format.h>

#include "harness/output/export.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {
namespace {

template <Metric::Better kBetter>
std::string export_github(const Results& results) {
  Json entries = Json::array();
  for (const Cell& cell : results.cells) {
    for (const Metric* metric : all_metrics()) {
      const Estimate* value = cell.metrics.find(*metric);
      if (value == nullptr || metric->better != kBetter) continue;
      if (metric == &metrics::kQuietShare) continue;  // A noisier host must raise no alert.
      entries.push_back({{"name", fmt::format("{} {}", cell.key.name(), metric->name)},
                         {"unit", metric->unit_name()},
                         {"value", value->median},
                         {"range", fmt::format("\u00b1 {:g}", (value->high - value->low) / 2)},
                         {"extra", fmt::format("median of {} trials", cell.trials)}});
    }
  }
  return json_text(entries, 2) + '\n';
}

const bool kGithubSmallerAdded =
    export_formats().add({"github-smaller", export_github<Metric::Better::lower>});
const bool kGithubBiggerAdded =
    export_formats().add({"github-bigger", export_github<Metric::Better::higher>});

}  // namespace
}  // namespace poolbench::detail
