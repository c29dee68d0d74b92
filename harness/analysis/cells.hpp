#pragma once

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// `trials` are in order of round.
Cell summarize(const PlannedCell& planned, const std::vector<TrialRecord>& trials, unsigned cores);

}  // namespace poolbench::detail
