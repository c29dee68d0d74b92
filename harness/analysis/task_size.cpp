#include "harness/analysis/task_size.hpp"

namespace poolbench::detail {

std::vector<TaskSizeCurve> task_size_curves(const std::vector<Cell>& cells) {
  std::map<std::pair<Label, unsigned>, std::map<std::int64_t, Estimate>> efficiencies;
  for (const Cell& cell : cells) {
    const Estimate* speed = cell.metrics.find(metrics::kTasksPerS);
    const double ideal = cell.ideal_tasks_per_s;
    if (speed == nullptr || ideal == 0 || cell.key.workload.name() != "spin" ||
        std::get<std::string>(cell.settings.workload.at("dist")) != "fixed") {
      continue;
    }
    efficiencies[{cell.key.pool, cell.key.workers}].emplace(
        std::get<std::int64_t>(cell.settings.workload.at("work_ns")),
        Estimate{speed->median / ideal, speed->low / ideal, speed->high / ideal});
  }

  std::vector<TaskSizeCurve> curves;
  for (const auto& [key, by_work] : efficiencies) {
    if (by_work.size() < 3) continue;
    TaskSizeCurve& curve = curves.emplace_back(TaskSizeCurve{key.first, key.second, by_work});
    for (auto point = by_work.rbegin(); point != by_work.rend() && point->second.median >= 0.5;
         ++point) {
      curve.smallest_ns = point->first;
    }
  }
  return curves;
}

}  // namespace poolbench::detail
