#pragma once

#include <functional>
#include <vector>

#include "harness/sweep/plan.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {

struct FinishedTrial {
  std::size_t cell;  ///< Its place in the plan.
  unsigned round;
  TrialResult result;
};

/// Runs the plan's trials that are not among `done`: round by round, and the cells of a round in
/// seeded random order. A cell that fails is not run again. Each trial goes to `record` at once.
void run_sweep(const Plan& plan, const std::vector<FinishedTrial>& done,
               const TrialRunner& run_trial, const std::function<void(FinishedTrial)>& record);

}  // namespace poolbench::detail
