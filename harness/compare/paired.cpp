#include "harness/compare/paired.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/random.hpp"
#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

// Evidence is weighed only at these numbers of pairs, or once before one of them if time runs out.
const std::vector<unsigned> kLooks{12, 24, 48, 96, 192, 384};
const std::vector<unsigned> kConfirmingLooks{8, 16, 32, 64};

// Ends the cell with a verdict that needs no statistics.
struct CellVerdict {
  Verdict verdict;
  std::string reason;
};

struct Track {
  GateRow row;
  std::vector<double> ratios{};
  std::vector<double> raw_ratios{};
  std::size_t both_overloaded = 0;
  std::size_t too_noisy = 0;
  bool open = true;
};

Phases phases_for(const Metric& metric) {
  if (metric.source == Metric::Source::trial) return {};
  return {metric.source == Metric::Source::throughput, metric.source != Metric::Source::throughput};
}

class CellGate {
 public:
  CellGate(const PairedGate& gate, TrialSpec spec) : gate_(gate), spec_(std::move(spec)) {
    for (const GatedMetric& gated : gate.metrics) {
      const Phases needed = phases_for(*gated.metric);
      if ((needed.throughput && spec_.phases.throughput) ||
          (needed.latency && spec_.phases.latency)) {
        tracks_.push_back({{spec_.cell, gated}});
        spec_.witness |= metrics::needs_witness(*gated.metric);
      }
    }
  }

  std::vector<GateRow> run(std::chrono::nanoseconds budget) {
    const auto start = gate_.clock();
    const std::vector<unsigned> looks = gate_.pairs ? std::vector{*gate_.pairs} : kLooks;
    const double risk =
        kGateRisk / static_cast<double>(gate_.cells * gate_.metrics.size() * looks.size());
    // The rest of the budget is kept for confirming.
    sample(looks, start + budget / 5 * 4, [&](Track& track) { weigh(track, risk); });

    for (Track& track : tracks_) {
      track.open = track.row.verdict == Verdict::regression;
      track.ratios.clear();
      if (!track.open) continue;
      track.row.verdict = Verdict::inconclusive;
      track.row.reason = "beyond the margin, but fresh pairs did not confirm it";
    }
    sample(kConfirmingLooks, start + budget, confirm);

    std::vector<GateRow> rows;
    rows.reserve(tracks_.size());
    for (const Track& track : tracks_) rows.push_back(track.row);
    return rows;
  }

 private:
  void sample(const std::vector<unsigned>& looks, std::chrono::nanoseconds deadline,
              const std::function<void(Track&)>& decide) {
    unsigned taken = 0;
    for (const unsigned look : looks) {
      if (std::ranges::none_of(tracks_, &Track::open)) return;
      do {
        run_pair();
      } while (++taken < look && gate_.clock() < deadline);
      for (Track& track : tracks_) {
        if (track.open) decide(track);
      }
      if (gate_.clock() >= deadline) return;
    }
  }

  static void weigh(Track& track, double risk) {
    GateRow& row = track.row;
    row.pairs = track.ratios.size();
    if (track.both_overloaded > track.ratios.size()) {
      row.reason = "both sides are overloaded; lower the rate or add workers";
      row.ratio.reset();
      row.overloaded = true;
      track.open = false;
      return;
    }
    if (!track.raw_ratios.empty()) row.raw_ratio = median(track.raw_ratios);
    row.too_noisy = track.too_noisy > 3 * track.ratios.size();
    if (row.too_noisy) {
      row.reason = "too little of the time was quiet; free the machine";
      row.ratio.reset();
      return;
    }
    if (track.ratios.empty()) {
      row.reason = "no trial measured this metric";
      track.open = false;
      return;
    }
    row.ratio = estimate_median(track.ratios, risk);
    row.has_interval = median_rank(track.ratios.size(), risk) > 0;
    if (!row.has_interval) {
      row.reason = "too few pairs for an interval; raise --pairs or --budget";
      return;
    }
    row.verdict = row.gated->judge(*row.ratio);
    track.open = row.verdict == Verdict::inconclusive;
    row.reason = track.open ? "the interval spans the margin; raise --budget or the margin" : "";
  }

  // Fresh pairs must put the median beyond the margin again, and rule out that nothing changed.
  static void confirm(Track& track) {
    const double risk = kGateRisk / static_cast<double>(kConfirmingLooks.size());
    if (median_rank(track.ratios.size(), risk) == 0) return;
    const GatedMetric& gated = *track.row.gated;
    const Estimate fresh = estimate_median(track.ratios, risk);
    if (!gated.worse(fresh.median, gated.limit()) || !gated.worse(gated.best_end(fresh), 1)) return;
    track.open = false;
    track.row.verdict = Verdict::regression;
    track.row.reason =
        fresh.median == kHugeRatio && gated.metric->source == Metric::Source::queueing
            ? "the candidate is overloaded"
            : fmt::format("confirmed on {} fresh pairs", track.ratios.size());
  }

  void run_pair() {
    TrialSpec spec = spec_;
    spec.seed = round_seed(spec_.seed, pairs_run_);
    spec.phases = {false, false};
    for (const Track& track : tracks_) {
      const Phases needed = phases_for(*track.row.gated->metric);
      spec.phases.throughput |= track.open && needed.throughput && spec_.phases.throughput;
      spec.phases.latency |= track.open && needed.latency && spec_.phases.latency;
    }
    // Of every two pairs, a coin decides which has the baseline first.
    const bool baseline_first = (draw(~spec_.seed, pairs_run_ / 2) + pairs_run_) % 2 == 0;
    ++pairs_run_;
    TrialRecord before;
    if (baseline_first) before = gate_.baseline(spec);
    const TrialRecord after = gate_.candidate(spec);
    if (!baseline_first) before = gate_.baseline(spec);
    require_figures(before, "baseline", Verdict::invalid);
    require_figures(after, "candidate", Verdict::regression);

    // A stall of the host can make either side shed, but hardly the same side eight times running.
    shed_streak_ = after.shed() && !before.shed() ? shed_streak_ + 1 : 0;
    if (shed_streak_ == 8) {
      throw CellVerdict{Verdict::regression,
                        "the candidate sheds tasks, and the baseline does not"};
    }
    for (Track& track : tracks_) {
      if (track.open) record(track, before, after);
    }
  }

  static void require_figures(const TrialRecord& trial, const char* side, Verdict otherwise) {
    if (has_figures(trial.status)) return;
    throw CellVerdict{otherwise,
                      fmt::format("{} {}: {}", side, name_of(trial.status), trial.reason)};
  }

  static void record(Track& track, const TrialRecord& before, const TrialRecord& after) {
    const Metric& metric = *track.row.gated->metric;
    const bool before_over = before.status == Status::overloaded;
    const bool after_over = after.status == Status::overloaded;
    if (metric.source == Metric::Source::queueing && before_over && after_over) {
      ++track.both_overloaded;
    } else if (metric.source != Metric::Source::throughput && before_over != after_over) {
      track.ratios.push_back(after_over ? kHugeRatio : 1 / kHugeRatio);
    } else if (before.metrics.find(metric) && after.metrics.find(metric)) {
      track.ratios.push_back(bounded_ratio(before.metrics.at(metric), after.metrics.at(metric)));
    } else if (metrics::needs_witness(metric) && before.samples > 0 && after.samples > 0) {
      ++track.too_noisy;
    }
    const Metric& raw = metrics::kP99Ns;
    if (&metric == &metrics::kP99QuietNs && before.metrics.find(raw) && after.metrics.find(raw)) {
      track.raw_ratios.push_back(bounded_ratio(before.metrics.at(raw), after.metrics.at(raw)));
    }
  }

  const PairedGate& gate_;
  TrialSpec spec_;
  std::vector<Track> tracks_;
  std::uint64_t pairs_run_ = 0;
  unsigned shed_streak_ = 0;
};

}  // namespace

std::vector<GateRow> PairedGate::run(const TrialSpec& spec, std::chrono::nanoseconds budget) const {
  try {
    return CellGate(*this, spec).run(budget);
  } catch (const CellVerdict& end) {
    return {{.cell = spec.cell, .verdict = end.verdict, .reason = end.reason}};
  }
}

}  // namespace poolbench::detail
