// What a gate decides, and by which rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/metrics.hpp"
#include "harness/statistics/intervals.hpp"

namespace poolbench::detail {

/// The chance that any interval of a comparison misses its true ratio.
inline constexpr double kGateRisk = 0.05;

/// Stands for a ratio that is infinite, as when only the candidate is overloaded.
inline constexpr double kHugeRatio = 1000;

/// In rising order of precedence.
enum class Verdict { pass, improvement, inconclusive, invalid, regression };

const char* name_of(Verdict verdict);

struct GatedMetric {
  const Metric* metric;
  double margin;  ///< The worsening that is tolerated, as a fraction.

  /// The ratio at which a regression begins.
  [[nodiscard]] double limit() const;
  /// Whether ratio `a` is worse than ratio `b`.
  [[nodiscard]] bool worse(double a, double b) const;
  [[nodiscard]] double best_end(const Estimate& ratio) const;
  [[nodiscard]] double worst_end(const Estimate& ratio) const;

  /// For an interval of candidate over baseline.
  [[nodiscard]] Verdict judge(const Estimate& ratio) const;
  /// The smallest worsening, as a fraction, that an interval of this width would call a regression.
  [[nodiscard]] double detectable(const Estimate& ratio) const;
};

/// From `--metrics` and `--margin`, either of which may be null. Throws UsageError.
std::vector<GatedMetric> parse_gated_metrics(const std::string* metrics,
                                             const std::string* margins);

/// Candidate over baseline, finite and positive even for counts of zero.
double bounded_ratio(double baseline, double candidate);

struct CellName {
  std::string pool;
  std::string workload;
  unsigned workers = 0;
};

struct GateRow {
  CellName cell;
  std::optional<GatedMetric> gated{};  ///< Absent where the verdict is about the whole cell.
  Verdict verdict = Verdict::inconclusive;
  std::string reason{};
  std::optional<Estimate> ratio{};
  std::size_t pairs = 0;  ///< Behind the interval; unpaired, the trials of the smaller side.
};

struct Comparison {
  std::string baseline;
  std::string candidate;
  bool paired = true;
  std::vector<GateRow> rows{};
  std::vector<std::string> warnings{};

  /// Never `improvement`, and `invalid` if nothing was compared.
  [[nodiscard]] Verdict verdict() const;
};

}  // namespace poolbench::detail
