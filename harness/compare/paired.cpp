#include "harness/compare/paired.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/random.hpp"
#include "harness/analysis/evidence.hpp"

namespace poolbench::detail {
namespace {

// Ends the cell with a verdict that needs no statistics.
struct CellVerdict {
  Verdict verdict;
  std::string reason;
};

struct Track {
  Evidence evidence;
  bool open = true;
};

class CellGate {
 public:
  CellGate(const PairedGate& gate, TrialSpec spec) : gate_(gate), spec_(std::move(spec)) {
    for (const GatedMetric& gated : metrics_of(spec_, gate.metrics)) {
      tracks_.push_back({Evidence(spec_.cell, gated)});
      spec_.witness |= metrics::needs_witness(*gated.metric);
    }
  }

  std::vector<GateRow> run(std::chrono::nanoseconds budget) {
    const auto start = gate_.clock();
    const std::vector<unsigned> looks = looks_for(gate_.pairs);
    const double risk =
        kGateRisk / static_cast<double>(gate_.cells * gate_.metrics.size() * looks.size());
    // The rest of the budget is kept for confirming.
    sample(looks, start + budget / 5 * 4, [&](Evidence& evidence) { return evidence.weigh(risk); });

    for (Track& track : tracks_) {
      track.open = track.evidence.row().verdict == Verdict::regression;
      if (track.open) track.evidence.set_aside();
    }
    sample(kConfirmingLooks, start + budget, &Evidence::confirm);

    std::vector<GateRow> rows;
    rows.reserve(tracks_.size());
    for (const Track& track : tracks_) rows.push_back(track.evidence.row());
    return rows;
  }

 private:
  void sample(std::span<const unsigned> looks, std::chrono::nanoseconds deadline,
              const std::function<bool(Evidence&)>& decide) {
    unsigned taken = 0;
    for (const unsigned look : looks) {
      if (std::ranges::none_of(tracks_, &Track::open)) return;
      do {
        run_pair();
      } while (++taken < look && gate_.clock() < deadline);
      for (Track& track : tracks_) {
        if (track.open) track.open = !decide(track.evidence);
      }
      if (gate_.clock() >= deadline) return;
    }
  }

  void run_pair() {
    TrialSpec spec = spec_;
    spec.seed = round_seed(spec_.seed, pairs_run_);
    spec.phases = {false, false};
    for (const Track& track : tracks_) {
      if (track.open) add_phases(spec.phases, *track.evidence.row().gated->metric, spec_.phases);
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

    shed_streak_ = after.shed() && !before.shed() ? shed_streak_ + 1 : 0;
    if (shed_streak_ == kSheddingStreak) {
      throw CellVerdict{Verdict::regression,
                        "the candidate sheds tasks, and the baseline does not"};
    }
    for (Track& track : tracks_) {
      if (track.open) track.evidence.add(before, after);
    }
  }

  static void require_figures(const TrialRecord& trial, const char* side, Verdict otherwise) {
    if (has_figures(trial.status)) return;
    throw CellVerdict{otherwise,
                      fmt::format("{} {}: {}", side, name_of(trial.status), trial.reason)};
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
