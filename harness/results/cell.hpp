#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/statistics/intervals.hpp"
#include "harness/store/json.hpp"
#include "harness/sweep/plan.hpp"
#include "harness/trial/result.hpp"

namespace poolbench::detail {

/// A cell's trials, summarised. docs/results-format.md describes the members.
struct Cell {
  std::string pool{};
  std::string workload{};
  unsigned workers = 0;
  Json parameters = Json::object();
  int workload_version = 1;
  std::size_t trials = 0;
  Status status = Status::ok;
  std::string reason{};
  std::vector<std::string> warnings{};
  double offered_per_s = 0;
  double ideal_tasks_per_s = 0;
  std::uint64_t samples = 0;
  std::map<std::string, Estimate> metrics{};
  std::vector<double> distribution_ns{};
  Timeline timeline{};

  [[nodiscard]] const Estimate* find(const std::string& metric) const {
    return metrics.contains(metric) ? &metrics.at(metric) : nullptr;
  }
  /// Whether any trial had a count above zero.
  [[nodiscard]] bool ever(const std::string& metric) const {
    return metrics.contains(metric) && metrics.at(metric).high > 0;
  }
  [[nodiscard]] std::string name() const;
};

Cell summarize(const PlannedCell& planned, const std::vector<TrialResult>& trials, unsigned cores);

void to_json(Json& json, const Estimate& estimate);
void to_json(Json& json, const Cell& cell);
/// Leaves out the distribution and the timeline, which only charts use.
void from_json(const Json& json, Cell& cell);

}  // namespace poolbench::detail
