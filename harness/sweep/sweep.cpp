#include "harness/sweep/sweep.hpp"

#include <fmt/core.h>

#include <set>

#include "base/random.hpp"
#include "base/text.hpp"
#include "harness/output/progress.hpp"

namespace poolbench::detail {

void run_sweep(const Plan& plan, const std::vector<FinishedTrial>& done,
               const TrialRunner& run_trial, const std::function<void(FinishedTrial)>& record) {
  using Slot = std::pair<std::size_t, unsigned>;
  std::set<Slot> finished;
  std::set<std::size_t> failed;
  for (const FinishedTrial& trial : done) {
    finished.emplace(trial.cell, trial.round);
    if (is_failure(trial.record.status)) failed.insert(trial.cell);
  }
  std::vector<Slot> waiting;
  double expected_s = 0;
  for (unsigned round = 0; round < plan.rounds; ++round) {
    for (const std::size_t cell : shuffled(plan.cells.size(), round_seed(plan.seed, round))) {
      if (!plan.cells[cell].supported || finished.contains({cell, round}) ||
          failed.contains(cell)) {
        continue;
      }
      waiting.emplace_back(cell, round);
      expected_s += plan.cells[cell].expected_s;
    }
  }

  Progress progress(waiting.size(), expected_s);
  progress.say(fmt::format("{} to run, which will take about {}.", counted(waiting.size(), "trial"),
                           show_time_left(expected_s)));
  for (const auto& [index, round] : waiting) {
    const PlannedCell& cell = plan.cells[index];
    if (failed.contains(index)) {
      progress.skipping(cell.expected_s);
      continue;
    }
    const std::string name = cell.spec.cell.name();
    progress.starting(name, cell.expected_s);
    TrialSpec spec = cell.spec;
    spec.seed = round_seed(plan.seed, round);
    TrialRecord result = run_trial(spec);
    if (is_failure(result.status)) {
      failed.insert(index);
      progress.say(fmt::format("{}: {}: {}", name, name_of(result.status), result.reason));
    }
    record({index, round, std::move(result)});
  }
}

}  // namespace poolbench::detail
