// One table of the headline metrics' medians.
#include "harness/export/formats.hpp"
#include "harness/results/metrics.hpp"
#include "harness/results/text_table.hpp"

namespace poolbench::detail {

std::string export_markdown(const Results& results) {
  constexpr std::array kShown{"tasks_per_s", "cpu_ns_per_task", "p50_ns",
                              "p99_ns",      "p99_steady_ns",   "worker_cores"};
  TextTable table{{"pool", "workload", "workers", "status"}};
  table.front().insert(table.front().end(), kShown.begin(), kShown.end());
  for (const Cell& cell : results.cells) {
    table.push_back({cell.pool, cell.workload, std::to_string(cell.workers), name_of(cell.status)});
    for (const char* metric : kShown) {
      const Estimate* value = cell.find(metric);
      table.back().push_back(value ? find_metric(metric).show(value->median) : "");
    }
  }
  return markdown_table(table);
}

}  // namespace poolbench::detail
