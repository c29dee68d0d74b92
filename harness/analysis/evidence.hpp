// What pairs of trials say about two builds. docs/ci-gate.md explains why the error rate holds.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "harness/analysis/gate.hpp"
#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

/// Evidence is weighed only at these numbers of pairs, or once before one of them if time runs out.
inline std::vector<unsigned> looks_for(std::optional<unsigned> fixed_pairs) {
  return fixed_pairs ? std::vector{*fixed_pairs} : std::vector<unsigned>{12, 24, 48, 96, 192, 384};
}
inline constexpr std::array<unsigned, 4> kConfirmingLooks{8, 16, 32, 64};

/// A stall of the host can make either build shed, but hardly the same one so many times running.
inline constexpr unsigned kSheddingStreak = 8;

/// Adds to `phases` those of `available` that measure the metric.
void add_phases(Phases& phases, const Metric& metric, Phases available);

/// Those of `wanted` that the phases of `spec` measure.
std::vector<GatedMetric> metrics_of(const TrialSpec& spec, std::vector<GatedMetric> wanted);

/// The pairs of one cell, on one metric.
class Evidence {
 public:
  Evidence(const CellKey& cell, const GatedMetric& gated) : row_{cell, gated} {}

  /// Both trials have figures.
  void add(const TrialRecord& before, const TrialRecord& after);

  /// Brings the row up to date. Returns whether more pairs would be of no use.
  bool weigh(double risk);

  /// Turns a regression back into a suspicion, for fresh pairs to confirm.
  void set_aside();
  /// Returns whether the pairs since then do.
  bool confirm();

  [[nodiscard]] const GateRow& row() const { return row_; }

 private:
  GateRow row_;
  std::vector<double> ratios_;
  std::vector<double> raw_ratios_;
  std::size_t both_overloaded_ = 0;
  std::size_t too_noisy_ = 0;
};

}  // namespace poolbench::detail
