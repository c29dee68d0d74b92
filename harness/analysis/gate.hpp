// What a gate decides, and by which rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/model/cell_key.hpp"
#include "harness/model/metrics.hpp"
#include "harness/statistics/intervals.hpp"

namespace poolbench::detail {

/// The chance that any interval of a report misses its true ratio.
inline constexpr double kGateRisk = 0.05;

/// Stands for a ratio that is infinite, as when only the candidate is overloaded.
inline constexpr double kHugeRatio = 1000;

/// In rising order of precedence.
enum class Verdict { pass, improvement, inconclusive, invalid, regression };

const char* name_of(Verdict verdict);

struct GatedMetric {
  const Metric* metric;
  double margin;                     ///< The worsening that is tolerated, as a fraction.
  const Metric* fallback = nullptr;  ///< What to gate on if a side lacks `metric`.

  /// The ratio at which a regression begins.
  [[nodiscard]] double limit() const;
  /// Whether `a` is worse than `b`, which are both ratios or both figures.
  [[nodiscard]] bool worse(double a, double b) const;
  [[nodiscard]] double best_end(const Estimate& ratio) const;
  [[nodiscard]] double worst_end(const Estimate& ratio) const;

  /// For an interval of candidate over baseline.
  [[nodiscard]] Verdict judge(const Estimate& ratio) const;
  /// Whether the median is beyond the margin, and the interval rules out that nothing changed.
  [[nodiscard]] bool is_suspect(const Estimate& ratio) const;
  /// The smallest worsening, as a fraction, that an interval of this width would call a regression.
  [[nodiscard]] double detectable(const Estimate& ratio) const;
};

/// With the default margin.
GatedMetric gate_on(const Metric& metric);

/// Those of `wanted`, or of their fallbacks, that both sides measure alike. The others are named in
/// `warnings`.
std::vector<GatedMetric> shared_metrics(std::vector<GatedMetric> wanted, const Methods& baseline,
                                        const Methods& candidate,
                                        std::vector<std::string>& warnings);

/// The warning for a pool whose defaults differ between the sides, or nothing.
std::optional<std::string> changed_defaults(const Label& pool, const CellSettings& baseline,
                                            const CellSettings& candidate);

/// Candidate over baseline, finite and positive even for counts of zero.
double bounded_ratio(double baseline, double candidate);

struct GateRow {
  CellKey cell;
  std::optional<GatedMetric> gated{};  ///< Absent where the verdict is about the whole cell.
  Verdict verdict = Verdict::inconclusive;
  std::string reason{};
  std::optional<Estimate> ratio{};
  std::size_t pairs = 0;     ///< Behind the interval; unpaired, the trials of the smaller side.
  bool overloaded = false;   ///< Whether overload, which is a result too, left it without a ratio.
  bool too_noisy = false;    ///< The same, for a host that was too seldom quiet.
  bool has_interval = true;  ///< Otherwise `ratio` holds the range.
  std::optional<double> raw_ratio{};  ///< Of raw P99, beside quiet P99.
};

struct GateReport {
  std::string baseline;
  std::string candidate;
  bool paired = true;
  std::vector<GateRow> rows{};
  std::vector<std::string> warnings{};

  /// Adds a warning, unless it is absent or there already.
  void warn(const std::optional<std::string>& warning);
  /// Never `improvement`, and `invalid` if nothing was compared.
  [[nodiscard]] Verdict verdict() const;
};

}  // namespace poolbench::detail
