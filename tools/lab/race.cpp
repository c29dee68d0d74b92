// `make race`: the stealing pool's targets against its peers, in one interleaved run.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <poolbench/default_workers.hpp>

#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/machine/context.hpp"
#include "harness/machine/disturbances.hpp"
#include "harness/model/metrics.hpp"
#include "harness/model/results.hpp"
#include "harness/output/text_table.hpp"
#include "harness/plan/planner.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/sweep/sweep.hpp"
#include "harness/trial/trial.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

constexpr unsigned kRaceRounds = 21;

/// The ratio of stealing to its rival must be at least the target where higher is better, and at
/// most where lower is.
struct Target {
  std::string workload;
  std::vector<unsigned> workers;
  const Metric* metric;
  std::vector<std::string> rivals;  ///< The best of them counts. None means the ideal.
  double ratio;
};

std::vector<Target> race_targets() {
  const std::vector<std::string> peers{"asio", "tbb", "moodycamel", kMoodycamelInBulk, "eigen"};
  std::vector<Target> targets{{"empty", {1, 2, 8}, &metrics::kTasksPerS, peers, 2},
                              {"empty:producers=4", {2, 8}, &metrics::kTasksPerS, peers, 1.5},
                              {"tree", {1, 2, 8}, &metrics::kTasksPerS, peers, 1.5},
                              {"fib", {1, 2}, &metrics::kTasksPerS, {"tbb"}, 6},
                              {"nqueens", {2}, &metrics::kTasksPerS, {"tbb"}, 1},
                              {"skynet", {2}, &metrics::kTasksPerS, {"tbb"}, 1},
                              {"matmul", {2}, &metrics::kTasksPerS, {"tbb"}, 1},
                              {"spin:work=1us", {2}, &metrics::kTasksPerS, {}, 0.9}};
  for (const char* workload : {"sleep", "tcp", "mixed"}) {
    targets.push_back({workload, {16, 64}, &metrics::kTasksPerS, peers, 0.97});
    targets.push_back({workload, {16, 64}, &metrics::kP99SteadyNs, peers, 1.25});
  }
  targets.push_back({"spin:work=5us:rate=2000", {2}, &metrics::kP99SteadyNs, peers, 1.25});
  targets.push_back({"spin:work=5us:rate=2000", {2}, &metrics::kWorkerCores, {"mutex"}, 2});
  targets.push_back({"spin:work=5us:rate=20000", {2}, &metrics::kQueueP50Ns, {"tbb"}, 1});
  targets.push_back({"spin:work=5us:rate=20000", {2}, &metrics::kWorkerCores, {"tbb"}, 1});
  return targets;
}

// Each phase of a cell is a trial of its own, so that it can have the length it needs.
class Race {
 public:
  Race(const std::vector<Target>& targets, unsigned rounds)
      : planner_({}, default_workers(), calibrate_step().count(), run_own_trial) {
    plan_.rounds = rounds;
    for (const Target& target : targets) {
      for (const unsigned workers : target.workers) {
        enter("stealing", target, workers);
        for (const std::string& rival : target.rivals) enter(rival, target, workers);
      }
    }
    trials_.resize(plan_.cells.size());
  }

  void run() {
    run_sweep(plan_, {}, run_own_trial, [&](FinishedTrial trial) {
      if (!has_figures(trial.record.status)) throw std::runtime_error(trial.record.reason);
      // A shared CPU changes speed by the minute, and so does what an ideal pool could do.
      if (const double ideal = plan_.cells[trial.cell].ideal_tasks_per_s; ideal > 0) {
        ideals_[trial.cell].emplace_back() =
            ideal * plan_.cells[trial.cell].spec.step_ns / calibrate_step().count();
      }
      trials_[trial.cell].push_back(std::move(trial.record));
    });
  }

  std::vector<std::string> judge(const Target& target, unsigned workers, bool& all_reached) {
    const Metric& metric = *target.metric;
    const double sign = metric.better == Metric::Better::higher ? 1 : -1;
    const std::vector<double> ours = values("stealing", target, workers);
    std::string rival = "ideal";
    std::vector<double> theirs;
    for (const std::string& peer : target.rivals) {
      const auto& trials = trials_[place(peer, target, workers)];
      if (std::ranges::any_of(
              trials, [](const TrialRecord& trial) { return trial.any(metrics::kRanInline); }))
        continue;
      const std::vector<double> candidate = values(peer, target, workers);
      if (theirs.empty() || sign * median(candidate) > sign * median(theirs)) {
        std::tie(rival, theirs) = std::tie(peer, candidate);
      }
    }
    if (target.rivals.empty()) theirs = ideals_.at(place("stealing", target, workers));

    std::vector<double> by_round(ours.size());
    std::ranges::transform(ours, theirs, by_round.begin(), std::divides());
    const Estimate paired = estimate_median(by_round);
    const double ratio = median(ours) / median(theirs);
    const auto reaches = [&](double value) { return sign * value >= sign * target.ratio; };
    const int ends_reaching = (reaches(paired.low) ? 1 : 0) + (reaches(paired.high) ? 1 : 0);
    all_reached = all_reached && reaches(ratio);
    return {target.workload,
            metric.name,
            std::to_string(workers),
            metric.show(median(ours)),
            fmt::format("{} {}", rival, metric.show(median(theirs))),
            fmt::format("{:.2f}{}", ratio, reaches(ratio) ? "" : "*"),
            fmt::format("{:.2f} to {:.2f}", paired.low, paired.high),
            fmt::format("{} {:g}", sign > 0 ? ">=" : "<=", target.ratio),
            std::array{"missed", "undecided", "met"}.at(ends_reaching)};
  }

 private:
  using Key = std::tuple<std::string, std::string, unsigned, bool>;

  static bool is_throughput(const Target& target) {
    return target.metric->source == Metric::Source::throughput;
  }

  [[nodiscard]] std::size_t place(const std::string& pool, const Target& target,
                                  unsigned workers) const {
    return places_.at({pool, target.workload, workers, is_throughput(target)});
  }

  void enter(const std::string& pool, const Target& target, unsigned workers) {
    const bool floods = is_throughput(target);
    if (!places_.emplace(Key{pool, target.workload, workers, floods}, plan_.cells.size()).second)
      return;
    // At 2,000 tasks a second, the latency phase holds one window of steady P99.
    const std::chrono::milliseconds length(floods ? 100 : 250);
    PlannedCell& cell =
        plan_.cells.emplace_back(planner_.cell({pool, target.workload, workers}, length));
    cell.spec.phases = {floods, !floods};
    if (target.rivals.empty())
      cell.ideal_tasks_per_s =
          ideal_throughput(*planner_.demand(target.workload), workers, default_workers());
    cell.expected_s = 1.3 * std::chrono::duration<double>(length).count();
  }

  [[nodiscard]] std::vector<double> values(const std::string& pool, const Target& target,
                                           unsigned workers) const {
    std::vector<double> each;
    for (const TrialRecord& trial : trials_[place(pool, target, workers)])
      each.push_back(trial.metrics.at(*target.metric));
    return each;
  }

  Planner planner_;
  Plan plan_;
  std::map<Key, std::size_t> places_;
  std::map<std::size_t, std::vector<double>> ideals_;
  std::vector<std::vector<TrialRecord>> trials_;
};

int run_race(const Flags& flags) {
  const Selection selection = parse_selection(flags);
  std::vector<Target> targets = race_targets();
  std::erase_if(targets, [&](const Target& target) {
    return !selection.workloads.empty() &&
           std::ranges::count(selection.workloads, target.workload, &Label::text) == 0;
  });
  if (targets.empty()) throw UsageError("no row of the race has such a workload");
  const unsigned rounds = selection.rounds.value_or(kRaceRounds);
  const Disturbances disturbances;
  Race race(targets, rounds);
  race.run();

  TextTable table{
      {"work", "metric", "workers", "stealing", "against", "ratio", "95% interval", "target", ""}};
  bool all_reached = true;
  for (const Target& target : targets) {
    for (const unsigned workers : target.workers)
      table.push_back(race.judge(target, workers, all_reached));
  }
  const Context context = this_context();
  fmt::print(
      "{}\n{} rounds on {}, {} usable cores, commit {}.\n"
      "The ratio is of the medians, and * marks one short of its target. The interval is for\n"
      "the median of each round's ratio, and decides between met, missed and undecided.\n",
      align_table(table, 2), rounds, context.machine.cpu_model, default_workers(),
      context.harness.commit);
  for (const auto& warning : disturbances.warnings()) fmt::print("warning: {}\n", warning);
  return all_reached ? kExitFine : kExitFinding;
}

Action declare_race(CLI::App& app) {
  const FlagSet flags(app, std::to_array<FlagHelp>({{"rounds", "N", "21 by default"},
                                                    {"workloads", "LIST", "Only these rows"}}));
  return [flags] { return run_race(flags.values()); };
}

const bool kRaceAdded = add_command({"race", 31, "Race the stealing pool", declare_race});

}  // namespace
}  // namespace poolbench::detail
