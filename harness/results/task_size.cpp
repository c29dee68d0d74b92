#include "harness/results/task_size.hpp"

#include "workloads/core/parameter_set.hpp"

namespace poolbench::detail {

Json task_size_curves(const std::vector<Cell>& cells) {
  std::map<std::pair<std::string, unsigned>, std::map<std::int64_t, Estimate>> efficiencies;
  for (const Cell& cell : cells) {
    const Estimate* speed = cell.find("tasks_per_s");
    const double ideal = cell.ideal_tasks_per_s;
    if (speed == nullptr || ideal == 0 || ParameterSet(cell.workload).name() != "spin" ||
        cell.parameters.at("dist") != "fixed") {
      continue;
    }
    efficiencies[{cell.pool, cell.workers}].emplace(
        cell.parameters.at("work_ns"),
        Estimate{speed->median / ideal, speed->low / ideal, speed->high / ideal});
  }

  Json curves = Json::array();
  for (const auto& [key, by_work] : efficiencies) {
    if (by_work.size() < 3) continue;
    Json points;
    Json smallest;
    for (const auto& [work_ns, efficiency] : by_work) {
      points.push_back({{"work_ns", work_ns}, {"efficiency", efficiency}});
      if (efficiency.median < 0.5) {
        smallest = nullptr;
      } else if (smallest.is_null()) {
        smallest = work_ns;
      }
    }
    curves.push_back({{"pool", key.first},
                      {"workers", key.second},
                      {"points", points},
                      {"smallest_ns", smallest}});
  }
  return curves;
}

}  // namespace poolbench::detail
