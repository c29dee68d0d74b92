// Finds the fewest workers with which one pool meets a P99 budget. docs/choosing-a-size.md has the
// method.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/statistics/intervals.hpp"
#include "harness/trial/result.hpp"

namespace poolbench::detail {

/// Short trials steer the search, and only long ones decide.
enum class TrialLength { screening, confirming };

/// Runs a fresh trial at `scale` times the offered load.
using SizeTrial = std::function<TrialResult(unsigned workers, double scale, TrialLength)>;

struct SizingTask {
  double budget_ns;
  std::vector<unsigned> sizes;  ///< Ascending, from the fewest that could keep up.
  /// Whether the workload says that its tasks fit the budget, so that a longer one is the host's
  /// doing.
  bool tasks_fit = false;
};

struct LoadPoint {
  double scale;
  std::optional<double> p99_ns;  ///< Absent where the pool was overloaded or shed tasks.
};

struct Sizing {
  std::optional<unsigned> workers{};  ///< Absent if no size meets the budget.
  std::string reason{};               ///< Why not.
  Estimate p99_ns{};
  Estimate worker_cores{};
  std::uint64_t samples = 0;       ///< Tasks in the confirming trials.
  double headroom = 1;             ///< The highest scale that met the budget.
  bool headroom_is_open = false;   ///< Whether that was also the highest one tried.
  std::vector<LoadPoint> curve{};  ///< In order of scale.
};

Sizing size_pool(const SizingTask& task, const SizeTrial& run_trial);

}  // namespace poolbench::detail
