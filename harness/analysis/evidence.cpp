#include "harness/analysis/evidence.hpp"

#include <fmt/format.h>

#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {

void add_phases(Phases& phases, const Metric& metric, Phases available) {
  const bool floods = metric.source == Metric::Source::throughput;
  phases.throughput |= available.throughput && (floods || metric.source == Metric::Source::trial);
  phases.latency |= available.latency && !floods;
}

std::vector<GatedMetric> metrics_of(const TrialSpec& spec, std::vector<GatedMetric> wanted) {
  std::erase_if(wanted, [&](const GatedMetric& gated) {
    Phases phases{false, false};
    add_phases(phases, *gated.metric, spec.phases);
    return !phases.throughput && !phases.latency;
  });
  return wanted;
}

void Evidence::add(const TrialRecord& before, const TrialRecord& after) {
  const Metric& metric = *row_.gated->metric;
  const bool before_over = before.status == Status::overloaded;
  const bool after_over = after.status == Status::overloaded;
  if (metric.source == Metric::Source::queueing && before_over && after_over) {
    ++both_overloaded_;
  } else if (metric.source != Metric::Source::throughput && before_over != after_over) {
    ratios_.push_back(after_over ? kHugeRatio : 1 / kHugeRatio);
  } else if (before.metrics.find(metric) && after.metrics.find(metric)) {
    ratios_.push_back(bounded_ratio(before.metrics.at(metric), after.metrics.at(metric)));
  } else if (metrics::needs_witness(metric) && before.samples > 0 && after.samples > 0) {
    ++too_noisy_;
  }
  const Metric& raw = metrics::kP99Ns;
  if (&metric == &metrics::kP99QuietNs && before.metrics.find(raw) && after.metrics.find(raw)) {
    raw_ratios_.push_back(bounded_ratio(before.metrics.at(raw), after.metrics.at(raw)));
  }
}

bool Evidence::weigh(double risk) {
  row_.pairs = ratios_.size();
  if (both_overloaded_ > ratios_.size()) {
    row_.reason = "both sides are overloaded; lower the rate or add workers";
    row_.ratio.reset();
    row_.overloaded = true;
    return true;
  }
  if (!raw_ratios_.empty()) row_.raw_ratio = median(raw_ratios_);
  row_.too_noisy = too_noisy_ > 3 * ratios_.size();
  if (row_.too_noisy) {
    row_.reason = "too little of the time was quiet; free the machine";
    row_.ratio.reset();
    return false;
  }
  if (ratios_.empty()) {
    row_.reason = "no trial measured this metric";
    return true;
  }
  row_.ratio = estimate_median(ratios_, risk);
  row_.has_interval = median_rank(ratios_.size(), risk) > 0;
  if (!row_.has_interval) {
    row_.reason = "too few pairs for an interval; raise --pairs or --budget";
    return false;
  }
  row_.verdict = row_.gated->judge(*row_.ratio);
  const bool decided = row_.verdict != Verdict::inconclusive;
  row_.reason = decided ? "" : "the interval spans the margin; raise --budget or the margin";
  return decided;
}

void Evidence::set_aside() {
  ratios_.clear();
  row_.verdict = Verdict::inconclusive;
  row_.reason = "beyond the margin, but fresh pairs did not confirm it";
}

bool Evidence::confirm() {
  const double risk = kGateRisk / static_cast<double>(kConfirmingLooks.size());
  if (median_rank(ratios_.size(), risk) == 0) return false;
  const GatedMetric& gated = *row_.gated;
  const Estimate fresh = estimate_median(ratios_, risk);
  if (!gated.is_suspect(fresh)) return false;
  row_.verdict = Verdict::regression;
  row_.reason = fresh.median == kHugeRatio && gated.metric->source == Metric::Source::queueing
                    ? "the candidate is overloaded"
                    : fmt::format("confirmed on {} fresh pairs", ratios_.size());
  return true;
}

}  // namespace poolbench::detail
