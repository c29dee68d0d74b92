#pragma once

#include <functional>
#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// Runs the rounds that the plan needs beyond `done`. A cell that fails is not run again. Each
/// trial goes to `record` at once.
void run_sweep(const Plan& plan, const std::vector<FinishedTrial>& done,
               const TrialRunner& run_trial, const std::function<void(FinishedTrial)>& record);

}  // namespace poolbench::detail
