#pragma once

#include "harness/model/results.hpp"

namespace poolbench::detail {

Cell summarize(const PlannedCell& planned, const std::vector<TrialRecord>& trials, unsigned cores);

/// Everything that follows from a run's trials.
Results analyse(const Run& run);

}  // namespace poolbench::detail
