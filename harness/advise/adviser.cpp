#include "harness/advise/adviser.hpp"

#include <fmt/format.h>

#include <poolbench/default_workers.hpp>

#include "base/quantities.hpp"
#include "base/random.hpp"
#include "harness/advise/sizing.hpp"
#include "harness/machine/context.hpp"
#include "harness/machine/disturbances.hpp"
#include "harness/output/progress.hpp"
#include "harness/plan/planner.hpp"
#include "harness/pools/registry.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trace/replay.hpp"
#include "harness/trial/trial.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

constexpr double kScreeningTasks = 2000;
constexpr double kConfirmingTasks = 10'000;

double trace_service_p99(const Trace& trace) {
  std::vector<double> times(trace.due.size());
  for (const Schedule* part : {&trace.cpu, &trace.wait}) {
    for (std::size_t i = 0; i < part->size(); ++i) times[i] += FractionalNs((*part)[i]).count();
  }
  std::ranges::sort(times);
  return quantile(times, 0.99);
}

class Adviser {
 public:
  Adviser(const Selection& selection, std::chrono::nanoseconds budget, Headroom headroom)
      : selection_(selection),
        planner_(selection, cores_, calibrate_step().count(), run_own_trial) {
    const Trace* trace = planner_.trace();
    const bool replays = trace != nullptr && trace->has_service_times();
    if (!replays && selection.workloads.size() != 1) {
      throw UsageError("advise needs one workload in --workloads, or a --trace with service times");
    }
    workload_ = replays ? kReplayName : selection.workloads.front();
    advice_ = {.budget_ns = FractionalNs(budget).count(),
               .machine = this_machine(),
               .workload = workload_.text(),
               .headroom = headroom};
    if (trace != nullptr) advice_.warnings = trace->account.warnings;
    const ConfiguredWorkload& load = planner_.load(workload_);
    if (!load.shape.latency_phase || load.shape.surge || load.shape.clients > 0) {
      throw UsageError(workload_.text() + " has no steady arrivals to size a pool for");
    }
    advice_.offered_per_s =
        trace ? static_cast<double>(trace->due.size()) / to_seconds(replay_length(*trace))
              : load.arrivals.rate;
    // From its start to its end, a request also waits for workers.
    tasks_fit_ =
        replays || load.shape.requests || (load.shape.demand && load.shape.longest_task < budget);
  }

  Advice run() {
    const std::vector<Label> names = usable_pools();
    std::vector<std::vector<unsigned>> sizes;
    sizes.reserve(names.size());
    for (const Label& pool : names) sizes.push_back(possible_sizes(pool));
    const double busy_workers = find_obstacle();
    if (!advice_.obstacle.empty()) return advice_;

    // Planning the longest trials now refuses a --timeout that they would exceed.
    plan_trial(names[0], sizes[0].back(), kLowestScale, TrialLength::screening);
    plan_trial(names[0], sizes[0].back(), 1, TrialLength::confirming);
    const double pool_s = 15 * trial_seconds(1, TrialLength::screening) +
                          7 * trial_seconds(1, TrialLength::confirming);
    fmt::print(stderr, "Each pool will take about {}, and there {} {}.\n", show_time_left(pool_s),
               names.size() == 1 ? "is" : "are", names.size());
    const Disturbances disturbances;
    for (std::size_t i = 0; i < names.size(); ++i) {
      // Fewer workers than are busy on average cannot keep up. A short trace may be an exception.
      const double least = planner_.trace() ? busy_workers / 2 : busy_workers;
      while (sizes[i].size() > 1 && sizes[i].front() <= least) sizes[i].erase(sizes[i].begin());
      const SizingTask task{advice_.budget_ns, sizes[i], tasks_fit_, advice_.headroom};
      advice_.pools.push_back({names[i].text(), size_pool(task, [&](unsigned workers, double scale,
                                                                    TrialLength length) {
                                 return run_trial(names[i], workers, scale, length);
                               })});
    }
    std::ranges::copy(disturbances.warnings(), std::back_inserter(advice_.warnings));
    advice_.rank();
    if (advice_.best() && static_cast<double>(advice_.best()->sizing.samples) < kConfirmingTasks) {
      advice_.warnings.emplace_back(
          "The advice rests on fewer than 10,000 tasks; raise --duration, or use a longer trace.");
    }
    if (advice_.best() && advice_.best()->sizing.p99_ns.median > advice_.budget_ns) {
      advice_.warnings.push_back(fmt::format(
          "The pick meets the budget only while the host is quiet: with this host's stalls its P99 "
          "is {}. More workers will not cure that; a quieter machine will.",
          show_ns(advice_.best()->sizing.p99_ns.median)));
    }
    return advice_;
  }

 private:
  [[nodiscard]] std::vector<Label> usable_pools() {
    std::vector<Label> names = selection_.pools.empty()
                                   ? make_preset(PresetName::standard, cores_).main.pools
                                   : selection_.pools;
    std::erase_if(names, [this](const Label& pool) {
      const PoolEntry& entry = pools().find(pool.name());
      const std::string reason = obstacle(entry, planner_.load(workload_).shape);
      if (reason.empty() || !entry.missing_package.empty()) return false;
      advice_.warnings.push_back(fmt::format("{} is left out: {}.", pool.text(), reason));
      return true;
    });
    if (names.empty()) throw UsageError(advice_.warnings.back());
    return names;
  }

  // Parameters such as core=8 rule out the smaller sizes.
  [[nodiscard]] std::vector<unsigned> possible_sizes(const Label& pool) const {
    std::vector<unsigned> sizes = selection_.threads;
    if (sizes.empty()) {
      for (unsigned workers = 1; workers <= kMaxWorkers; ++workers) sizes.push_back(workers);
    }
    if (configure_pool(pool, sizes.back()).entry->traits.baseline) return {0};
    sizes.erase(sizes.begin(), std::ranges::partition_point(sizes, [&](unsigned workers) {
                  try {
                    configure_pool(pool, workers);
                    return false;
                  } catch (const UsageError&) {
                    return true;
                  }
                }));
    return sizes;
  }

  // Returns how many workers the load keeps busy on average.
  double find_obstacle() {
    const Trace* trace = planner_.trace();
    if (trace != nullptr && trace->has_service_times()) {
      if (const double p99 = trace_service_p99(*trace); p99 > advice_.budget_ns) {
        advice_.obstacle =
            fmt::format("the tasks alone take longer: their P99 is {}", show_ns(p99));
        return 0;
      }
    }
    const std::optional<Demand> demand = planner_.demand(workload_);
    const double scale = advice_.headroom.required_scale();
    advice_.obstacle =
        planner_.request_obstacle(workload_, advice_.offered_per_s * scale, advice_.budget_ns);
    if (!demand) return 0;
    const double tasks_per_s =
        advice_.offered_per_s * scale *
        static_cast<double>(planner_.load(workload_).shape.tasks_per_arrival);
    const double cores_needed = tasks_per_s * to_seconds(demand->cpu);
    const double busy_workers = tasks_per_s * to_seconds(demand->wall);
    // A trace ends, so its backlog may still drain within the budget.
    const double slack =
        trace ? 1 + scale * advice_.budget_ns / FractionalNs(replay_length(*trace)).count() : 1;
    if (cores_needed >= cores_ * slack) {
      advice_.obstacle =
          fmt::format("the cores are saturated: the tasks need {:.1f}, and {} are usable",
                      cores_needed, cores_);
    } else if (busy_workers >= kMaxWorkers * slack) {
      advice_.obstacle = fmt::format("the load keeps {:.0f} workers busy, and the limit is {}",
                                     busy_workers, kMaxWorkers);
    }
    return busy_workers / slack;
  }

  [[nodiscard]] double trial_seconds(double scale, TrialLength length) const {
    if (const Trace* trace = planner_.trace()) return to_seconds(replay_length(*trace)) / scale;
    const double rate = advice_.offered_per_s * scale;
    const double seconds =
        length == TrialLength::screening
            ? std::clamp(kScreeningTasks / rate, 0.3, 5.0)
            : std::max(std::clamp(kConfirmingTasks / rate, 1.0, 60.0),
                       to_seconds(selection_.duration.value_or(std::chrono::nanoseconds())));
    return std::min(seconds, 0.9 * kMostArrivals / rate);
  }

  PlannedCell plan_trial(const Label& pool, unsigned workers, double scale, TrialLength length) {
    const auto duration =
        std::chrono::ceil<std::chrono::milliseconds>(from_seconds(trial_seconds(scale, length)));
    return planner_.cell({pool, workload_, workers}, duration, scale);
  }

  TrialRecord run_trial(const Label& pool, unsigned workers, double scale, TrialLength length) {
    PlannedCell cell = plan_trial(pool, workers, scale, length);
    cell.spec.seed = round_seed(selection_.seed, trials_++);
    cell.spec.witness = true;
    TrialRecord result = run_own_trial(cell.spec);
    // The search overloads sound pools too, and their backlog gets half a phase more.
    const auto needed =
        from_seconds(1.5 * cell.expected_s) + 3 * planner_.load(workload_).shape.longest_task;
    if (result.status == Status::timeout && cell.spec.timeout < needed) {
      throw UsageError(fmt::format("--timeout {} is too short for a trial, which may take {}",
                                   spell_duration(cell.spec.timeout),
                                   show_ns(FractionalNs(needed).count())));
    }
    const double* quiet = result.metrics.find(metrics::kP99QuietNs);
    fmt::print(stderr, "  {} with {} at {}/s for {}: {}\n", pool.text(), counted(workers, "worker"),
               show_count(advice_.offered_per_s * scale),
               show_ns(1e9 * trial_seconds(scale, length)),
               result.status != Status::ok ? name_of(result.status)
               : result.shed()             ? "shed tasks"
               : result.samples == 0       ? "no task finished"
                                           : "P99 " + show_ns(result.metrics.at(metrics::kP99Ns)) +
                                           (quiet ? ", quiet " + show_ns(*quiet) : ""));
    return result;
  }

  const unsigned cores_ = default_workers();
  Selection selection_;
  Planner planner_;
  Label workload_;
  Advice advice_;
  bool tasks_fit_ = false;
  std::uint64_t trials_ = 0;
};

}  // namespace

Advice advise(Selection selection, std::chrono::nanoseconds budget, Headroom headroom) {
  if (selection.load > 0) throw UsageError("advise sizes a pool for a --rate, not for a --load");
  if (!selection.phases.latency) throw UsageError("advise needs the latency phase");
  selection.phases.throughput = false;
  return Adviser(selection, budget, headroom).run();
}

}  // namespace poolbench::detail
