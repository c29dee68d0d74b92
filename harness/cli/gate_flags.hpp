#pragma once

#include "harness/analysis/gate.hpp"
#include "harness/store/flags.hpp"

namespace poolbench::detail {

/// From `metrics` and `margin`, either of which may be absent. Throws UsageError.
std::vector<GatedMetric> parse_gated_metrics(const Flags& flags);

}  // namespace poolbench::detail
