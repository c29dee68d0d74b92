// The gate on two executables.
#pragma once

#include "harness/compare/paired.hpp"
#include "harness/compare/sides.hpp"

namespace poolbench::detail {

/// Leaves the sides' names empty. Throws UsageError if neither side accepts the selection.
GateReport compare_executables(const GateRequest& request, const Side& baseline,
                               const Side& candidate);

/// The cells that a gate would measure in this executable. What `describe` prints.
Plan plan_gate(Selection selection);

}  // namespace poolbench::detail
