// Finds the fewest workers with which one pool meets a P99 budget. docs/choosing-a-size.md has the
// method.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/advice.hpp"
#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

/// Short trials steer the search, and only long ones decide.
enum class TrialLength { screening, confirming };

inline constexpr double kLowestScale = 0.5;

/// Runs a fresh trial at `scale` times the offered load.
using SizeTrial = std::function<TrialRecord(unsigned workers, double scale, TrialLength)>;

struct SizingTask {
  double budget_ns;
  std::vector<unsigned> sizes;  ///< Ascending, from the fewest that could keep up.
  /// Whether the workload says that its tasks fit the budget, so that a longer one is the host's
  /// doing.
  bool tasks_fit = false;
  Headroom headroom{};
};

Sizing size_pool(const SizingTask& task, const SizeTrial& run_trial);

}  // namespace poolbench::detail
