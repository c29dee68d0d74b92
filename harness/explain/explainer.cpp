#include "harness/explain/explainer.hpp"

#include <fmt/format.h>

#include <poolbench/default_workers.hpp>

#include "base/quantities.hpp"
#include "base/random.hpp"
#include "harness/explain/attempts.hpp"
#include "harness/explain/recorded_trial.hpp"
#include "harness/explain/remedy.hpp"
#include "harness/machine/context.hpp"
#include "harness/machine/disturbances.hpp"
#include "harness/output/progress.hpp"
#include "harness/plan/planner.hpp"
#include "harness/pools/registry.hpp"
#include "harness/trial/trial.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

// The recorded trial is so many times as long as those of the rounds after it.
constexpr int kRecordedLengths = 5;

bool accepts_size(const CellKey& key) {
  try {
    configure_pool(key.pool, key.workers);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

// The cell itself, then its remedies, and last the cell with recording: each one's trials by round.
std::vector<std::vector<TrialRecord>> run_rounds(TrialSpec spec, std::vector<CellKey> keys,
                                                 unsigned rounds) {
  keys.insert(keys.begin(), spec.cell);
  keys.push_back(spec.cell);
  spec.latency_duration = std::chrono::ceil<std::chrono::milliseconds>(
      spec.latency_duration.value_or(spec.duration) / kRecordedLengths);
  const std::uint64_t seed = spec.seed;
  std::vector<std::vector<TrialRecord>> trials(keys.size());
  for (unsigned round = 0; round < rounds; ++round) {
    spec.seed = round_seed(seed, round);
    for (const std::size_t i : shuffled(keys.size(), spec.seed)) {
      spec.cell = keys[i];
      trials[i].push_back(i + 1 < keys.size()
                              ? run_own_trial(spec)
                              : record_in_child(spec, RecordingUse::discard).record);
    }
  }
  return trials;
}

void add_caveats(const Breakdown& breakdown, const ByMetric<Estimate>& ratios,
                 TrialRecord& record) {
  if (const Estimate* ratio = ratios.find(metrics::kP50Ns); ratio && ratio->low > 1.5) {
    record.warnings.emplace_back(
        "Recording slowed these requests by over half, so much of their time is its own; lower the "
        "rate, or lengthen the tasks.");
  }
  if (record.status == Status::overloaded) {
    record.warnings.emplace_back(
        "The pool was overloaded, so these latencies only reflect the length of the trial; lower "
        "the rate, or apply the remedy.");
  }
  if (record.shed()) {
    record.warnings.emplace_back(
        "The pool shed tasks, and their requests are left out; enlarge its queue.");
  }
  if (breakdown.requests < kTasksForP99) {
    record.warnings.push_back(
        fmt::format("The tail rests on the slowest of only {}; raise "
                    "--duration, or use a longer trace.",
                    counted(breakdown.requests, "request")));
  }
}

ExplainedCell explain_cell(const TrialSpec& spec, unsigned rounds) {
  ExplainedCell cell{spec.cell, record_in_child(spec)};
  TrialRecord& record = cell.recorded.record;
  if (!cell.recorded.breakdown) {
    cell.finding =
        has_figures(record.status)
            ? "No request was answered while the recording lasted."
            : fmt::format("The trial ended as {}: {}", name_of(record.status), record.reason);
    return cell;
  }
  const Breakdown& breakdown = *cell.recorded.breakdown;
  cell.finding = describe_tail(breakdown);
  const double rate = record.offered_per_s > 0
                          ? record.offered_per_s
                          : static_cast<double>(record.samples) /
                                to_seconds(spec.latency_duration.value_or(spec.duration));
  Remedy remedy = suggest_remedy(spec.cell, breakdown, rate, default_workers());
  std::erase_if(remedy.to_try, std::not_fn(accepts_size));

  const auto trials = run_rounds(spec, remedy.to_try, rounds);
  cell.recording_ratios = recording_ratios(trials.back(), trials.front());
  cell.recording_effect = describe_recording_effect(cell.recording_ratios);
  add_caveats(breakdown, cell.recording_ratios, record);
  cell.remedy = remedy.advice;
  if (remedy.to_try.empty()) return cell;
  for (std::size_t i = 0; i <= remedy.to_try.size(); ++i) {
    cell.attempts.push_back(
        judge_attempt(i == 0 ? spec.cell : remedy.to_try[i - 1], trials[i], trials.front()));
  }
  cell.remedy += "\n" + describe_attempts(cell.attempts);
  return cell;
}

}  // namespace

Plan plan_explanation(Selection selection) {
  if (!selection.phases.latency) throw UsageError("explain needs the latency phase");
  selection.phases.throughput = false;
  const unsigned cores = default_workers();
  Planner planner(selection, cores, calibrate_step().count(), run_own_trial);
  Plan plan = planner.outline({.main = {{"mutex"}, {"request"}, {cores}, {std::max(4U, cores)}}});
  if (plan.cells.size() > kMostExplainedCells) {
    throw UsageError(fmt::format("explain takes up to {} cells, and this selection has {}",
                                 kMostExplainedCells, plan.cells.size()));
  }
  for (const Label& workload : selection.workloads) {
    if (planner.load(workload).shape.latency_phase) continue;
    plan.warnings.push_back(workload.text() + " has no latency phase, so it is left out.");
  }
  if (plan.load > 0) planner.complete(plan);
  for (PlannedCell& cell : plan.cells) {
    if (!selection.duration) planner.lengthen(cell, kRecordedLengths * kTasksForP99);
  }
  return plan;
}

Explanation explain(Selection selection, const std::function<void(ExplainedCell&)>& on_cell) {
  const unsigned rounds = selection.rounds.value_or(selection.trace ? 3 : 5);
  const Plan plan = plan_explanation(std::move(selection));
  double trials_s = 0;
  for (const PlannedCell& cell : plan.cells) trials_s += cell.expected_s;
  // Every trial replays the whole of a trace.
  const double rounds_s = rounds * trials_s / (plan.trace ? 1 : kRecordedLengths);
  fmt::print(stderr, "Explaining {} will take about {}, and up to {} with remedies to try.\n",
             counted(plan.cells.size(), "cell"), show_time_left(trials_s + 2 * rounds_s),
             show_time_left(trials_s + 4 * rounds_s));

  Explanation explanation{.machine = this_machine(), .warnings = plan.warnings};
  const Disturbances disturbances;
  for (const PlannedCell& planned : plan.cells) {
    ExplainedCell& cell = explanation.cells.emplace_back(explain_cell(planned.spec, rounds));
    on_cell(cell);
    cell.recorded.event_trace = std::string();
  }
  std::ranges::copy(disturbances.warnings(), std::back_inserter(explanation.warnings));
  return explanation;
}

}  // namespace poolbench::detail
