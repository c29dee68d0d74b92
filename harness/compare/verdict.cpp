#include "harness/compare/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"
#include "harness/trial/spec.hpp"

namespace poolbench::detail {
namespace {

double default_margin(const Metric& metric) {
  return metric.source == Metric::Source::throughput ? 0.05 : 0.25;
}

void apply_margin(std::vector<GatedMetric>& gated, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || !setting.ends_with('%')) {
    throw UsageError(
        fmt::format("--margin takes METRIC=PERCENT, as in tasks_per_s=5%, not '{}'", setting));
  }
  const Metric& metric = find_metric(setting.substr(0, equals));
  const auto found = std::ranges::find(gated, &metric, &GatedMetric::metric);
  if (found == gated.end()) {
    throw UsageError(fmt::format("{} has a --margin but is not among the --metrics", metric.name));
  }
  const double most = metric.better == Metric::Better::higher ? 99 : 10'000;
  const std::string percent = setting.substr(equals + 1, setting.size() - equals - 2);
  found->margin = parse_number("the percentage of --margin", percent, 0, most) / 100;
}

}  // namespace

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

double GatedMetric::detectable(const Estimate& ratio) const {
  return std::abs(limit() * ratio.median / best_end(ratio) - 1);
}

std::vector<GatedMetric> parse_gated_metrics(const std::string* metrics,
                                             const std::string* margins) {
  std::vector<GatedMetric> gated;
  for (const auto& name :
       split_list("--metrics", metrics ? *metrics : "tasks_per_s,p99_steady_ns")) {
    const Metric& metric = find_metric(name);
    if (std::ranges::count(gated, &metric, &GatedMetric::metric) == 0) {
      gated.push_back({&metric, default_margin(metric)});
    }
  }
  if (margins != nullptr) {
    for (const auto& setting : split_list("--margin", *margins)) apply_margin(gated, setting);
  }
  return gated;
}

double bounded_ratio(double baseline, double candidate) {
  if (baseline == candidate) return 1;
  return std::clamp(baseline == 0 ? kHugeRatio : candidate / baseline, 1 / kHugeRatio, kHugeRatio);
}

Verdict Comparison::verdict() const {
  Verdict worst = Verdict::pass;
  for (const GateRow& row : rows) worst = std::max(worst, row.verdict);
  if (std::ranges::none_of(rows, [](const GateRow& row) { return row.ratio.has_value(); })) {
    worst = std::max(worst, Verdict::invalid);
  }
  return worst == Verdict::improvement ? Verdict::pass : worst;
}

}  // namespace poolbench::detail
