#include "harness/compare/executables.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/machine/context.hpp"
#include "harness/output/progress.hpp"
#include "harness/plan/planner.hpp"
#include "harness/trial/trial.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

constexpr const char* kGateWorkload = "spin:work=1us";

void run_gate(const PairedGate& gate, const std::vector<PlannedCell>& cells,
              std::optional<std::chrono::nanoseconds> budget, GateReport& report) {
  // A long trial, such as a replay, gets time for the first two looks and a confirmation.
  double total_s = 0;
  for (const PlannedCell& cell : cells) {
    total_s += gate.pairs ? 2.0 * *gate.pairs * cell.expected_s
                          : std::max(to_seconds(kBudgetPerCell), 2 * 40 * cell.expected_s);
  }
  if (budget) total_s = gate.pairs ? std::min(total_s, to_seconds(*budget)) : to_seconds(*budget);
  const auto total = from_seconds(total_s);
  const auto end = gate.clock() + (budget ? *budget : gate.pairs ? std::chrono::days(3650) : total);

  Progress progress(cells.size(), total_s);
  progress.say(fmt::format("{} to compare, in {} {}.", counted(cells.size(), "cell"),
                           gate.pairs ? "about" : "at most", show_time_left(total_s)));
  auto cells_left = static_cast<std::int64_t>(cells.size());
  for (const PlannedCell& cell : cells) {
    progress.starting(cell.spec.cell.name(), total_s / static_cast<double>(cells.size()));
    const auto rows = gate.run(cell.spec, (end - gate.clock()) / cells_left--);
    report.rows.insert(report.rows.end(), rows.begin(), rows.end());
  }
}

}  // namespace

Plan plan_gate(Selection selection) {
  const unsigned cores = this_machine().usable_cores;
  // One CPU is left to the producer, which makes trials far steadier. Many short trials tell more
  // than a few long ones, because a process is one sample.
  const Preset preset{{{}, {kGateWorkload}, {std::clamp(cores - 1, 1U, 4U)}, {4}}, {}};
  if (!selection.duration) selection.duration = std::chrono::milliseconds(30);
  Planner planner(selection, cores, calibrate_step().count(), run_own_trial);
  Plan plan = planner.outline(preset);
  if (plan.load > 0) planner.complete(plan);
  // It is for the gate to ask for the witness, which both sides must have.
  for (PlannedCell& cell : plan.cells) cell.spec.witness = false;
  return plan;
}

GateReport compare_executables(const GateRequest& request, const Side& baseline,
                               const Side& candidate) {
  GateReport report;
  const auto [metrics, cells] = common_ground(request, baseline, candidate, report);
  const PairedGate gate{metrics,
                        [&](const TrialSpec& spec) { return run_trial_in(baseline.path, spec); },
                        [&](const TrialSpec& spec) { return run_trial_in(candidate.path, spec); },
                        [] { return Clock::now().time_since_epoch(); },
                        cells.size(),
                        request.pairs};
  run_gate(gate, cells, request.budget, report);
  return report;
}

}  // namespace poolbench::detail
