// What came of the rounds after a recorded trial. Nothing here measures.
#pragma once

#include <string>
#include <vector>

#include "harness/model/explanation.hpp"

namespace poolbench::detail {

/// Sums up the trials of `key`, each against the explained cell's of the same round.
Attempt judge_attempt(const CellKey& key, const std::vector<TrialRecord>& trials,
                      const std::vector<TrialRecord>& explained);

/// The first attempt is the explained cell's own.
std::string describe_attempts(const std::vector<Attempt>& attempts);

/// Of the median, P99 and quiet P99, from the rounds in which both trials have them.
ByMetric<Estimate> recording_ratios(const std::vector<TrialRecord>& recorded,
                                    const std::vector<TrialRecord>& unrecorded);

std::string describe_recording_effect(const ByMetric<Estimate>& ratios);

}  // namespace poolbench::detail
