#include "harness/analysis/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/clocks.hpp"
#include "base/random.hpp"
#include "harness/analysis/cells.hpp"
#include "harness/analysis/standings.hpp"

namespace poolbench::detail {
namespace {

// The trials that a cell gets in any case, and those after which a reason for more lapses.
constexpr std::size_t kLeastTrials = 5;
constexpr std::size_t kLeastLatencyTrials = 3;
constexpr std::size_t kMostTrialsForP99 = 20;
constexpr std::size_t kMostTrialsForTieBreak = 13;
constexpr std::size_t kMostTrialsOfCell = 250;

// Whether the interval, which narrows with the root of the rounds, can be expected to allow a
// verdict in time. Noise that is far wider than the margin would otherwise eat the budget.
bool is_within_reach(const Comparison& comparison) {
  if (comparison.rounds < kMostTrialsForP99) return true;
  const Estimate& ratio = comparison.ratio;
  const double gap = std::abs(std::log(ratio.median));
  const double margin = std::log1p(comparison.metric->margin());
  // A median that stays just within the margin is hardly ever shown to be there.
  const bool settled = comparison.rounds >= 2 * kMostTrialsForP99;
  const double room = settled && gap < margin ? margin - gap : std::max(gap, margin - gap);
  const double excess = std::log(ratio.high / ratio.low) / 2 / room;
  return static_cast<double>(comparison.rounds) * excess * excess < kMostTrialsOfCell;
}

}  // namespace

Rounds::Rounds(const Plan& plan, const std::vector<FinishedTrial>& done)
    : plan_(plan), trials_(plan.cells.size()) {
  double round_s = 0;
  for (std::size_t i = 0; i < plan.cells.size(); ++i) {
    round_s += plan.cells[i].expected_s;
    const CellKey& key = plan.cells[i].spec.cell;
    if (!plan.cells[i].supported) continue;
    sweeps_[key.workload].cells.push_back(i);
    sweeps_[key.workload].sizes.insert(key.workers);
  }
  tight_budget_ =
      plan.budget.count() > 0 && to_seconds(plan.budget) < kMostTrialsForTieBreak * round_s;
  for (const FinishedTrial& trial : done) add(trial);
}

void Rounds::add(const FinishedTrial& trial) {
  auto& trials = trials_.at(trial.cell);
  trials.insert(std::ranges::upper_bound(trials, trial.record.round, {}, &TrialRecord::round),
                trial.record);
  Sweep& sweep = sweeps_[plan_.cells[trial.cell].spec.cell.workload];
  sweep.stale = true;
  sweep.spent_s += trial.seconds;
  spent_s_ += trial.seconds;
}

bool Rounds::can_run(std::size_t cell) const {
  return trials_[cell].empty() || !is_failure(trials_[cell].back().status);
}

void Rounds::want_fixed_round(Sweep& sweep) {
  for (unsigned& round = sweep.first_open_round; round < plan_.rounds; ++round) {
    for (const std::size_t cell : sweep.cells) {
      if (can_run(cell) &&
          !std::ranges::binary_search(trials_[cell], round, {}, &TrialRecord::round)) {
        sweep.wanted.turns.push_back({cell, true});
      }
    }
    if (sweep.wanted.turns.empty()) continue;
    sweep.wanted.number = round;
    sweep.urgency = round == 0 ? Urgency::first_figures : Urgency::answer;
    return;
  }
}

void Rounds::want_evidence(const Label& workload, Sweep& sweep) {
  std::map<Urgency, std::map<std::size_t, bool>> wishes;  // Cells, and whether for latency.
  std::map<CellKey, std::pair<std::size_t, Cell>> measured;
  std::vector<const Cell*> cells;
  for (const std::size_t index : sweep.cells) {
    if (trials_[index].empty()) {
      wishes[Urgency::first_figures][index] = true;
      continue;
    }
    sweep.wanted.number = std::max(sweep.wanted.number, trials_[index].back().round + 1);
    const PlannedCell& planned = plan_.cells[index];
    const Cell& cell =
        (measured[planned.spec.cell] = {index, summarize(planned, trials_[index], 0)}).second;
    cells.push_back(&cell);
    if (can_run(index) && cell.trials < kLeastTrials)
      wishes[Urgency::answer][index] = cell.trials < kLeastLatencyTrials;
  }

  const Standings standings(
      plan_, *std::ranges::find(plan_.workloads, workload, &PlannedWorkload::label), cells);
  for (const auto& [key, entry] : measured) {
    const auto& [index, cell] = entry;
    const bool thin = cell.status == Status::ok && plan_.cells[index].spec.phases.latency &&
                      cell.samples < kTasksForP99 && cell.latency_trials() < kMostTrialsForP99;
    const bool urgent = !tight_budget_ || (standings.best != nullptr &&
                                           standings.best->leader->key.workers == key.workers);
    if (thin) wishes[urgent ? Urgency::answer : Urgency::details][index] = true;
  }
  for (const auto& [workers, standing] : standings.by_size) {
    const CellKey* beaten = nullptr;
    for (const Comparison& comparison : standing.comparisons) {
      if (comparison.verdict == Comparison::Verdict::worse) beaten = &comparison.cell;
      if (comparison.verdict != Comparison::Verdict::undecided) continue;
      const auto& [index, cell] = measured.at(comparison.cell);
      const bool latency = comparison.metric->source != Metric::Source::throughput;
      const std::size_t trials = latency ? cell.latency_trials() : cell.trials;
      if (trials >= kMostTrialsOfCell) continue;
      // At the recommended size, a beaten pool still matters where it may show what the pick gives
      // up.
      const bool matters = beaten == nullptr || *beaten != comparison.cell ||
                           comparison.lead().median < 1 / (1 + comparison.metric->margin());
      const bool breaks_tie = &standing == standings.best && matters;
      const bool urgent = comparison.metric == &metrics::kTasksPerS
                              ? is_within_reach(comparison)
                              : breaks_tie && trials < kMostTrialsForTieBreak;
      auto& wish = wishes[urgent ? Urgency::answer : Urgency::details];
      wish[index] |= latency;
      wish[measured.at(standing.leader->key).first] |= latency;
    }
  }
  if (wishes.empty()) return;
  sweep.urgency = wishes.begin()->first;
  for (const auto& [cell, latency] : wishes.begin()->second)
    sweep.wanted.turns.push_back({cell, latency});
}

Round Rounds::next() {
  const Sweep* chosen = nullptr;
  // Fixed rounds go in step. Otherwise a workload's share of the time follows its pools and sizes.
  const auto precedence = [&](const Sweep& sweep) {
    const double progress =
        plan_.rounds > 0 ? sweep.wanted.number
                         : sweep.spent_s / std::sqrt(sweep.cells.size() * sweep.sizes.size());
    return std::tuple(sweep.urgency, progress,
                      draw(round_seed(~plan_.seed, sweep.wanted.number), sweep.cells.front()));
  };
  for (auto& [workload, sweep] : sweeps_) {
    if (std::exchange(sweep.stale, false)) {
      sweep.wanted = {};
      sweep.urgency = Urgency::none;
      plan_.rounds > 0 ? want_fixed_round(sweep) : want_evidence(workload, sweep);
    }
    if (sweep.urgency != Urgency::none &&
        (chosen == nullptr || precedence(sweep) < precedence(*chosen)))
      chosen = &sweep;
  }
  const bool out_of_time = plan_.budget.count() > 0 && spent_s_ >= to_seconds(plan_.budget);
  if (chosen == nullptr || (out_of_time && chosen->urgency != Urgency::first_figures)) return {};

  Round round = chosen->wanted;
  const std::uint64_t seed = round_seed(plan_.seed, round.number);
  std::ranges::sort(round.turns, {}, [&](const Round::Turn& turn) {
    return std::pair(draw(~seed, plan_.cells[turn.cell].spec.cell.workers), draw(seed, turn.cell));
  });
  return round;
}

}  // namespace poolbench::detail
