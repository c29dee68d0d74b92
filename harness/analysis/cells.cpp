#include "harness/analysis/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/findings.hpp"
#include "harness/analysis/task_size.hpp"
#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

void decide_status(Cell& cell, const std::vector<TrialRecord>& trials) {
  TrialRecord worst;
  std::size_t overloaded = 0;
  for (const TrialRecord& trial : trials) {
    worst.mark(trial.status, trial.reason);
    overloaded += trial.status == Status::overloaded ? 1 : 0;
  }
  // A bad moment of the host can overload one trial, so the majority decides.
  if (worst.status == Status::overloaded && 2 * overloaded < trials.size()) {
    cell.warnings.emplace_back("Some trials were overloaded; lower the load or add workers.");
    return;
  }
  cell.status = worst.status;
  cell.reason = worst.reason;
}

void add_distribution(Cell& cell, const std::vector<TrialRecord>& trials) {
  for (std::size_t point = 0; point < kPercentiles.size(); ++point) {
    std::vector<double> values;
    for (const TrialRecord& trial : trials) {
      if (point >= trial.distribution_ns.size()) return;
      values.push_back(trial.distribution_ns[point]);
    }
    cell.distribution_ns.push_back(median(values));
  }
}

void add_warnings(Cell& cell, const PlannedCell& planned, unsigned cores) {
  const auto warn_if = [&](bool condition, const std::string& warning) {
    if (condition) cell.warnings.push_back(warning);
  };
  if (const Estimate* p99 = cell.metrics.find(metrics::kP99Ns)) {
    constexpr double kNotableLagNs = 500e3;
    const double lag = cell.metrics.at(metrics::kLagP99Ns).median;
    warn_if(cell.samples < 1000,
            "P99 rests on fewer than 1,000 tasks; raise --duration, --rounds or the rate.");
    warn_if(lag > kNotableLagNs && lag > p99->median / 2,
            "Late posting is over half of P99: post blocks, or the generator waited for a CPU. "
            "Free the machine, lower the rate or add --producers.");
  }
  warn_if(planned.computes && cell.key.workers > cores,
          fmt::format("More busy workers than the {} usable CPUs, which shows oversubscription; "
                      "use a larger machine to see scaling.",
                      cores));
  warn_if(cell.shed() > 0,
          "The pool shed tasks, and the figures count only those that ran; enlarge its queue.");
  warn_if(cell.ran_inline(),
          "Tasks ran on a producer, so more than this many ran at once; do not compare it with "
          "pools of the same size.");
}

}  // namespace

Cell summarize(const PlannedCell& planned, const std::vector<TrialRecord>& trials, unsigned cores) {
  Cell cell{planned.spec.cell, planned.settings, trials.size()};
  std::ranges::copy_if(trials, std::back_inserter(cell.records), has_figures, &TrialRecord::status);
  cell.ideal_tasks_per_s = planned.ideal_tasks_per_s;
  if (planned.supported) {
    decide_status(cell, trials);
  } else {
    cell.status = Status::unsupported;
    cell.reason = kNoForkJoin;
  }
  if (!has_figures(cell.status)) return cell;

  for (const Metric* metric : all_metrics()) {
    if (cell.status == Status::overloaded && metric->source == Metric::Source::queueing) continue;
    std::vector<double> values = cell.values(*metric);
    if (!values.empty()) cell.metrics[*metric] = estimate_median(std::move(values));
  }
  for (const TrialRecord& trial : trials) {
    cell.samples += trial.samples;
    for (const std::string& warning : trial.warnings) {
      if (std::ranges::count(cell.warnings, warning) == 0) cell.warnings.push_back(warning);
    }
  }
  cell.offered_per_s = trials.front().offered_per_s;
  if (cell.status == Status::ok) add_distribution(cell, trials);
  // The timeline is that of the most typical trial.
  std::vector<TrialRecord> by_mean = trials;
  std::ranges::sort(by_mean, {}, &TrialRecord::real_time_ns);
  cell.timeline = by_mean[by_mean.size() / 2].timeline;
  add_warnings(cell, planned, cores);
  return cell;
}

Results analyse(const Run& run) {
  const Plan& plan = run.plan;
  std::vector<std::vector<TrialRecord>> by_cell(plan.cells.size());
  for (const FinishedTrial& trial : run.trials) by_cell.at(trial.cell).push_back(trial.record);

  Results results{
      .context = run.context, .plan = plan, .methods = run.methods, .warnings = plan.warnings};
  results.warnings.insert(results.warnings.end(), run.warnings.begin(), run.warnings.end());
  for (std::size_t i = 0; i < plan.cells.size(); ++i) {
    if (plan.cells[i].supported && by_cell[i].empty()) {
      results.complete = false;
      continue;
    }
    const Cell& cell = results.cells.emplace_back(
        summarize(plan.cells[i], by_cell[i], run.context.machine.usable_cores));
    if (cell.trials < plan.rounds && has_figures(cell.status)) results.complete = false;
  }
  for (const PlannedWorkload& workload : plan.workloads) {
    results.findings[workload.label] = findings(results.cells, workload.label);
  }
  results.task_size = task_size_curves(results.cells);
  return results;
}

}  // namespace poolbench::detail
