#pragma once

#include "harness/analysis/gate.hpp"
#include "harness/model/results.hpp"

namespace poolbench::detail {

/// Compares two runs whose trials were not paired. Leaves the sides' names empty.
GateReport compare_saved(const Results& baseline, const Results& candidate,
                         const std::vector<GatedMetric>& wanted);

}  // namespace poolbench::detail
