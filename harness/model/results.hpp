// A run as its journal holds it, and as results.json sums it up. docs/results-format.md describes
// the members.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/model/context.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/trial_record.hpp"
#include "harness/statistics/intervals.hpp"

namespace poolbench::detail {

struct FinishedTrial {
  std::size_t cell;  ///< Its place in the plan.
  unsigned round;
  TrialRecord record;
};

struct Run {
  Context context{};
  Plan plan{};
  Methods methods{};
  std::vector<FinishedTrial> trials{};
  std::vector<std::string> warnings{};  ///< About what disturbed it.
};

/// A cell's trials, summarised.
struct Cell {
  CellKey key{};
  CellSettings settings{};
  std::size_t trials = 0;              ///< That finished, in any way.
  std::vector<TrialRecord> records{};  ///< Of those that have figures.
  Status status = Status::ok;
  std::string reason{};
  std::vector<std::string> warnings{};
  double offered_per_s = 0;
  double ideal_tasks_per_s = 0;
  std::uint64_t samples = 0;
  ByMetric<Estimate> metrics{};
  std::vector<double> distribution_ns{};
  Timeline timeline{};

  /// From each trial that measured it.
  [[nodiscard]] std::vector<double> values(const Metric& metric) const {
    std::vector<double> each;
    for (const TrialRecord& record : records) {
      if (const double* value = record.metrics.find(metric)) each.push_back(*value);
    }
    return each;
  }
  /// In how many trials the pool rejected or discarded tasks.
  [[nodiscard]] std::size_t shed() const {
    return std::ranges::count_if(records, &TrialRecord::shed);
  }
  /// Whether a pool with a size ran tasks on a producer, and so exceeded that size.
  [[nodiscard]] bool ran_inline() const {
    return key.workers > 0 && std::ranges::any_of(records, [](const TrialRecord& record) {
             return record.any(metrics::kRanInline);
           });
  }
};

/// Efficiency, where 1 is the ideal throughput, against the duration of a task.
struct TaskSizeCurve {
  Label pool;
  unsigned workers;
  std::map<std::int64_t, Estimate> efficiency_by_ns;
  std::optional<std::int64_t> smallest_ns{};
};

struct Results {
  Context context{};
  Plan plan{};
  Methods methods{};
  bool complete = true;
  std::vector<std::string> warnings{};
  std::vector<Cell> cells{};
  std::map<Label, std::vector<std::string>> findings{};  ///< For each workload.
  std::vector<TaskSizeCurve> task_size{};
};

}  // namespace poolbench::detail
