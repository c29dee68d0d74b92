#pragma once

#include "harness/compare/verdict.hpp"
#include "harness/results/results.hpp"

namespace poolbench::detail {

/// Compares two runs whose trials were not paired. Leaves the sides' names empty.
Comparison compare_saved(const Results& baseline, const Results& candidate,
                         const std::vector<GatedMetric>& metrics);

}  // namespace poolbench::detail
