#include "harness/sweep/sweep.hpp"

#include <fmt/format.h>

#include "base/random.hpp"
#include "base/text.hpp"
#include "harness/analysis/rounds.hpp"
#include "harness/output/progress.hpp"

namespace poolbench::detail {

constexpr unsigned kShortRounds = 12;

void run_sweep(const Plan& plan, const std::vector<FinishedTrial>& done,
               const TrialRunner& run_trial, const std::function<void(FinishedTrial)>& record) {
  Rounds rounds(plan, done);
  std::size_t trials = 0;
  double expected_s = 0;
  for (const PlannedCell& cell : plan.cells) {
    trials += cell.supported ? plan.rounds : 0;
    expected_s += plan.rounds * cell.expected_s;
  }
  for (const FinishedTrial& trial : done) expected_s -= plan.cells[trial.cell].expected_s;
  const double budget_s = to_seconds(plan.budget) - rounds.spent_s();
  const bool by_time = plan.rounds == 0 || (plan.budget.count() > 0 && budget_s < expected_s);

  Progress progress(by_time ? 0 : trials - done.size(), by_time ? budget_s : expected_s);
  progress.say(by_time ? fmt::format("{} to measure, in at most {}.",
                                     counted(plan.cells.size(), "cell"), show_time_left(budget_s))
                       : fmt::format("{} to run, which will take about {}.",
                                     counted(trials - done.size(), "trial"),
                                     show_time_left(expected_s)));
  Clock::time_point last_end = Clock::now();
  for (Round round = rounds.next(); !round.turns.empty(); round = rounds.next()) {
    for (const auto& [index, latency] : round.turns) {
      TrialSpec spec = plan.cells[index].spec;
      spec.seed = round_seed(plan.seed, round.number);
      // Only close calls are left by now, and longer phases lose less time to starting processes.
      if (plan.rounds == 0 && plan.duration.count() == 0 && round.number >= kShortRounds)
        spec.duration *= 2;
      if (!latency && spec.phases.throughput) spec.phases.latency = false;
      progress.starting(spec.cell.name(), plan.cells[index].expected_s);
      FinishedTrial trial{index, run_trial(spec)};
      trial.record.round = round.number;
      // A pause, as by Ctrl-Z, is not taken from the budget.
      trial.seconds =
          to_seconds(std::min<std::chrono::nanoseconds>(Clock::now() - last_end, spec.timeout));
      last_end = Clock::now();
      if (is_failure(trial.record.status)) {
        progress.say(fmt::format("{}: {}: {}", spec.cell.name(), name_of(trial.record.status),
                                 trial.record.reason));
        if (!by_time)
          progress.skipping(plan.rounds - round.number - 1, plan.cells[index].expected_s);
      }
      rounds.add(trial);
      record(std::move(trial));
    }
  }
}

}  // namespace poolbench::detail
