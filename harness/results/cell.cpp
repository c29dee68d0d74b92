#include "harness/results/cell.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/results/metrics.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {
namespace {

void decide_status(Cell& cell, const std::vector<TrialResult>& trials) {
  TrialResult worst;
  std::size_t overloaded = 0;
  for (const TrialResult& trial : trials) {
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

void add_distribution(Cell& cell, const std::vector<TrialResult>& trials) {
  for (std::size_t point = 0; point < kPercentiles.size(); ++point) {
    std::vector<double> values;
    for (const TrialResult& trial : trials) {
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
  if (const Estimate* p99 = cell.find("p99_ns")) {
    constexpr double kNotableLagNs = 500e3;
    const double lag = cell.metrics.at("lag_p99_ns").median;
    warn_if(cell.samples < 1000,
            "P99 rests on fewer than 1,000 tasks; raise --duration, --rounds or the rate.");
    warn_if(lag > kNotableLagNs && lag > p99->median / 2,
            "Late posting is over half of P99: post blocks, or the generator waited for a CPU. "
            "Free the machine, lower the rate or add --producers.");
  }
  warn_if(planned.computes && cell.workers > cores,
          fmt::format("More busy workers than the {} usable CPUs, which shows oversubscription; "
                      "use a larger machine to see scaling.",
                      cores));
  warn_if(cell.ever("rejected") || cell.ever("discarded"),
          "The pool shed tasks, and the figures count only those that ran; enlarge its queue.");
  warn_if(cell.ever("ran_inline") && !planned.baseline,
          "Tasks ran on a producer, so more than this many ran at once; do not compare it with "
          "pools of the same size.");
}

}  // namespace

std::string Cell::name() const { return benchmark_name(pool, workload, workers); }

Cell summarize(const PlannedCell& planned, const std::vector<TrialResult>& trials, unsigned cores) {
  Cell cell{planned.spec.pool,  planned.workload,         planned.spec.workers,
            planned.parameters, planned.workload_version, trials.size()};
  cell.ideal_tasks_per_s = planned.ideal_tasks_per_s;
  if (planned.supported) {
    decide_status(cell, trials);
  } else {
    cell.status = Status::unsupported;
    cell.reason = kNoForkJoin;
  }
  if (!has_figures(cell.status)) return cell;

  for (const Metric& metric : kMetrics) {
    if (cell.status == Status::overloaded && metric.source == Metric::Source::queueing) continue;
    std::vector<double> values;
    for (const TrialResult& trial : trials) {
      if (trial.metrics.contains(metric.name)) values.push_back(trial.metrics.at(metric.name));
    }
    if (!values.empty()) cell.metrics[metric.name] = estimate_median(std::move(values));
  }
  for (const TrialResult& trial : trials) {
    cell.samples += trial.samples;
    for (const std::string& warning : trial.warnings) {
      if (std::ranges::count(cell.warnings, warning) == 0) cell.warnings.push_back(warning);
    }
  }
  cell.offered_per_s = trials.front().offered_per_s;
  if (cell.status == Status::ok) add_distribution(cell, trials);
  // The timeline is that of the most typical trial.
  std::vector<const TrialResult*> by_mean;
  by_mean.reserve(trials.size());
  for (const TrialResult& trial : trials) by_mean.push_back(&trial);
  std::ranges::sort(by_mean, {}, [](const TrialResult* trial) { return trial->value("mean_ns"); });
  cell.timeline = by_mean[by_mean.size() / 2]->timeline;
  add_warnings(cell, planned, cores);
  return cell;
}

void to_json(Json& json, const Estimate& estimate) {
  json = {{"median", estimate.median}, {"low", estimate.low}, {"high", estimate.high}};
}

void to_json(Json& json, const Cell& cell) {
  json = {{"pool", cell.pool},
          {"workload", cell.workload},
          {"workers", cell.workers},
          {"parameters", cell.parameters},
          {"workload_version", cell.workload_version},
          {"trials", cell.trials},
          {"status", name_of(cell.status)},
          {"warnings", cell.warnings},
          {"samples", cell.samples},
          {"metrics", cell.metrics}};
  if (!cell.reason.empty()) json["reason"] = cell.reason;
  if (cell.offered_per_s > 0) json["offered_per_s"] = cell.offered_per_s;
  if (cell.ideal_tasks_per_s > 0) json["ideal_tasks_per_s"] = cell.ideal_tasks_per_s;
  if (!cell.timeline.empty()) json["timeline"] = cell.timeline;
  for (std::size_t point = 0; point < cell.distribution_ns.size(); ++point) {
    json["distribution"].push_back(
        {{"percentile", kPercentiles.at(point)}, {"latency_ns", cell.distribution_ns[point]}});
  }
}

void from_json(const Json& json, Cell& cell) {
  json.at("pool").get_to(cell.pool);
  json.at("workload").get_to(cell.workload);
  json.at("workers").get_to(cell.workers);
  json.at("trials").get_to(cell.trials);
  json.at("warnings").get_to(cell.warnings);
  cell.parameters = json.at("parameters");
  cell.status = parse_status(json.at("status"));
  cell.workload_version = json.value("workload_version", 1);
  cell.reason = json.value("reason", "");
  cell.offered_per_s = json.value("offered_per_s", 0.0);
  cell.ideal_tasks_per_s = json.value("ideal_tasks_per_s", 0.0);
  cell.samples = json.value("samples", std::uint64_t{0});
  for (const auto& [name, value] : json.at("metrics").items()) {
    cell.metrics[name] = {value.at("median"), value.at("low"), value.at("high")};
  }
}

}  // namespace poolbench::detail
