// The gate on two executables, which may come from different commits. store/wire.hpp has
// what they tell each other.
#pragma once

#include "harness/compare/paired.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/selection.hpp"

namespace poolbench::detail {

struct GateRequest {
  std::string baseline;
  std::string candidate;
  Selection selection;
  std::vector<GatedMetric> metrics;
  std::optional<unsigned> pairs{};
  std::optional<std::chrono::nanoseconds> budget{};
  bool all_pools = false;  ///< Those of the baseline, in place of the selection's.
};

/// Throws UsageError if a path is no poolbench command, or if neither side accepts the selection.
GateReport compare_executables(const GateRequest& request);

/// The cells that a gate would measure in this executable. What `describe` prints.
Plan plan_gate(Selection selection);

}  // namespace poolbench::detail
