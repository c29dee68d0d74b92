#include "harness/analysis/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/analysis/differences.hpp"

namespace poolbench::detail {

const char* name_of(Verdict verdict) {
  constexpr std::array kNames{"pass", "improvement", "inconclusive", "invalid", "regression"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

double GatedMetric::limit() const { return worse(0, 1) ? 1 - margin : 1 + margin; }

bool GatedMetric::worse(double a, double b) const {
  return metric->better == Metric::Better::higher ? a < b : a > b;
}

double GatedMetric::best_end(const Estimate& ratio) const {
  return worse(0, 1) ? ratio.high : ratio.low;
}

double GatedMetric::worst_end(const Estimate& ratio) const {
  return worse(0, 1) ? ratio.low : ratio.high;
}

Verdict GatedMetric::judge(const Estimate& ratio) const {
  if (worse(best_end(ratio), limit())) return Verdict::regression;
  if (worse(worst_end(ratio), limit())) return Verdict::inconclusive;
  return worse(1 / limit(), worst_end(ratio)) ? Verdict::improvement : Verdict::pass;
}

bool GatedMetric::is_suspect(const Estimate& ratio) const {
  return worse(ratio.median, limit()) && worse(best_end(ratio), 1);
}

double GatedMetric::detectable(const Estimate& ratio) const {
  return std::abs(limit() * ratio.median / best_end(ratio) - 1);
}

GatedMetric gate_on(const Metric& metric) { return {&metric, metric.margin()}; }

std::vector<GatedMetric> shared_metrics(std::vector<GatedMetric> wanted, const Methods& baseline,
                                        const Methods& candidate,
                                        std::vector<std::string>& warnings) {
  for (GatedMetric& gated : wanted) {
    if (gated.fallback == nullptr ||
        (baseline.find(*gated.metric) && candidate.find(*gated.metric)))
      continue;
    warnings.push_back(fmt::format("{} stands in for {}, which the {} does not measure.",
                                   gated.fallback->name, gated.metric->name,
                                   baseline.find(*gated.metric) ? "candidate" : "baseline"));
    gated.metric = gated.fallback;
  }
  std::erase_if(wanted, [&](const GatedMetric& gated) {
    const int* before = baseline.find(*gated.metric);
    const int* after = candidate.find(*gated.metric);
    if (before && after && *before == *after) return false;
    warnings.push_back(fmt::format(
        "{} is left out, since {}; build both sides with one poolbench to compare it.",
        gated.metric->name,
        before && after
            ? fmt::format("the baseline measures it by method {} and the candidate by method {}",
                          *before, *after)
            : fmt::format("the {} does not measure it", before ? "candidate" : "baseline")));
    return true;
  });
  return wanted;
}

std::optional<std::string> changed_defaults(const Label& pool, const CellSettings& baseline,
                                            const CellSettings& candidate) {
  if (baseline.pool == candidate.pool) return std::nullopt;
  return fmt::format(
      "The sides have different defaults for {}, and each ran with its own ({}); give the "
      "parameter to make them alike.",
      pool.name(), Differences().of(baseline.pool, candidate.pool).text());
}

double bounded_ratio(double baseline, double candidate) {
  if (baseline == candidate) return 1;
  return std::clamp(baseline == 0 ? kHugeRatio : candidate / baseline, 1 / kHugeRatio, kHugeRatio);
}

void GateReport::warn(const std::optional<std::string>& warning) {
  if (warning && std::ranges::count(warnings, *warning) == 0) warnings.push_back(*warning);
}

Verdict GateReport::verdict() const {
  Verdict worst = Verdict::pass;
  for (const GateRow& row : rows) worst = std::max(worst, row.verdict);
  if (std::ranges::none_of(
          rows, [](const GateRow& row) { return row.ratio || row.overloaded || row.too_noisy; })) {
    worst = std::max(worst, Verdict::invalid);
  }
  return worst == Verdict::improvement ? Verdict::pass : worst;
}

}  // namespace poolbench::detail
