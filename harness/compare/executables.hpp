// The gate on two executables, which may come from different commits. They talk through three
// commands, whose flags and output kTrialProtocol covers: `list --json`, `describe` and `trial`.
#pragma once

#include "harness/compare/paired.hpp"
#include "harness/sweep/plan.hpp"

namespace poolbench::detail {

struct GateRequest {
  std::string baseline;
  std::string candidate;
  Flags selection;
  std::vector<GatedMetric> metrics;
  std::optional<unsigned> pairs{};
  std::optional<std::chrono::nanoseconds> budget{};
};

/// Throws UsageError if a path is no poolbench command, or if neither side accepts the selection.
Comparison compare_executables(const GateRequest& request);

/// The cells that a gate would measure in this executable. What `describe` prints.
Plan plan_gate(const Flags& selection);

}  // namespace poolbench::detail
