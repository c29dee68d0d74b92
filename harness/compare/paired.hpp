// The gate for one cell, on alternating trials. docs/ci-gate.md explains why its error rate holds.
#pragma once

#include <chrono>
#include <functional>

#include "harness/analysis/gate.hpp"
#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

inline constexpr std::chrono::seconds kBudgetPerCell{40};
inline constexpr unsigned kMostPairs = 10'000;

struct PairedGate {
  std::vector<GatedMetric> metrics;
  TrialRunner baseline;
  TrialRunner candidate;
  std::function<std::chrono::nanoseconds()> clock;
  std::size_t cells = 1;            ///< In the whole report, which share kGateRisk.
  std::optional<unsigned> pairs{};  ///< A fixed number, instead of as many as it takes.

  /// A row for each metric that the cell has, or one row if a trial failed. `spec` gives the seed.
  [[nodiscard]] std::vector<GateRow> run(const TrialSpec& spec,
                                         std::chrono::nanoseconds budget) const;
};

}  // namespace poolbench::detail
