#include "tools/lab/race_rows.hpp"

#include <algorithm>
#include <limits>

#include "harness/plan/presets.hpp"
#include "harness/pools/registry.hpp"

namespace poolbench::detail {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;
using Sizes = std::vector<unsigned>;

struct PlainCalls {
  static constexpr const char* description = "No pool: a fork is a plain call";
  static constexpr PoolTraits traits{.baseline = true, .runs_inline = true};

  explicit PlainCalls(unsigned /*workers*/) {}

  template <class F>
  void post(F&& task) {
    task();
  }

  template <class First, class Second>
  void join(const First& first, const Second& second) {
    first();
    second();
  }
};

const bool kPlainCallsAdded = add_pool<PlainCalls>("plain-calls", Origin::baseline);

const Names kTaskPeers{"asio", "tbb", "moodycamel", kMoodycamelInBulk, "eigen", "taskflow"};
const Names kOpenMp{"openmp", "openmp:schedule=dynamic", "openmp:schedule=guided"};
const Names kTbbLoops{"tbb", "tbb:partition=static"};

Names joined(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// At 2,000 tasks a second, the latency phase holds one window of steady P99.
Entrant enter(const std::string& pool, const std::string& workload, unsigned workers,
              const Metric& metric) {
  const bool floods = metric.source == Metric::Source::throughput;
  return {workload, pool, workers, floods, floods ? 100ms : 250ms};
}

// The same as `model`, on each of the pools.
std::vector<Entrant> on_pools(const Entrant& model, const Names& names) {
  std::vector<Entrant> entrants;
  for (const std::string& pool : names) {
    if (pools().find(Label(pool).name()).missing_package.empty()) {
      entrants.emplace_back(model).pool = pool;
    }
  }
  return entrants;
}

// From the end of the surge, halfway through, until the pool is down to twice its earlier size.
double time_to_shrink_ns(const TrialRecord& trial) {
  const Timeline& slices = trial.timeline;
  const auto quiet_again = slices.begin() + std::ssize(slices) / 2;
  const double before = slices.at(slices.size() / 5 - 2).threads;
  const auto small = std::find_if(quiet_again, slices.end(), [&](const TimeSlice& slice) {
    return slice.threads <= 2 * before;
  });
  return small == slices.end() ? std::numeric_limits<double>::infinity()
                               : small->time_ns - std::prev(quiet_again)->time_ns;
}

class RowList {
 public:
  void add_tasks() {
    add("empty", {1, 2, 8}, metrics::kTasksPerS, kTaskPeers, 2);
    add("empty:producers=4", {2, 8}, metrics::kTasksPerS, kTaskPeers, 1.5);
    add("tree", {1, 2, 8}, metrics::kTasksPerS, kTaskPeers, 1.5);
    rows.push_back(
        {stealing("spin:work=1us", 2, metrics::kTasksPerS), metrics::kTasksPerS, {}, 0.95});
    for (const char* workload : {"sleep", "tcp", "mixed"}) {
      add(workload, {16, 64}, metrics::kTasksPerS, kTaskPeers, 0.97);
      add(workload, {16, 64}, metrics::kP99SteadyNs, kTaskPeers, 1.25);
    }
    add("spin:work=5us:rate=2000", {2}, metrics::kP99SteadyNs, kTaskPeers, 1.25);
    add("spin:work=5us:rate=2000", {2}, metrics::kWorkerCores, {"mutex"}, 2);
    add("spin:work=5us:rate=20000", {2}, metrics::kQueueP50Ns, {"tbb"}, 1);
    add("spin:work=5us:rate=20000", {2}, metrics::kWorkerCores, {"tbb"}, 1);
  }

  void add_forks(bool has_earlier_release) {
    add("fib", {1, 2}, metrics::kTasksPerS, {"tbb", "taskflow"}, 8);
    if (has_earlier_release) {
      for (RaceRow& row : add("fib", {1, 2}, metrics::kTasksPerS, {"stealing"}, 1.4)) {
        row.rivals.front().setting = Entrant::Setting::earlier_release;
      }
    }
    add("fib", {1}, metrics::kTasksPerS, {"plain-calls"}, std::nullopt);
    for (const char* workload : {"nqueens", "skynet", "matmul"}) {
      add(workload, {2}, metrics::kTasksPerS, {"tbb", "taskflow"}, 1);
    }
  }

  void add_loops() {
    add("frame", {2}, metrics::kP50Ns, kOpenMp, 1);
    add("frame", {2}, metrics::kP50Ns, kTbbLoops, 1);
    add("frame", {2}, metrics::kP50Ns, {"taskflow"}, 1);
    add("frame:gap=1ms", {2}, metrics::kP50Ns, {"inline"}, 1.1);
    add("frame:gap=1ms", {2}, metrics::kWorkerCores, kOpenMp, 0.2);
    add("frame:gap=1ms", {2}, metrics::kP50Ns, kOpenMp, std::nullopt);
    // "Level" allows what it does for the tasks that wait.
    for (const char* workload :
         {"frame:work=16us", "frame:work=16us:dist=exp", "frame:work=16us:dist=pareto"}) {
      add(workload, {2}, metrics::kP50Ns, joined(joined(kOpenMp, kTbbLoops), {"taskflow"}), 1.03);
    }
  }

  void add_futures() {
    for (RaceRow& row : add("futures:batch=256", {2}, metrics::kTasksPerS, kTaskPeers, 3)) {
      row.ours.workload += ":future=light";
    }
    add("futures:batch=256", {2}, metrics::kTasksPerS, kTaskPeers, std::nullopt);
  }

  void add_adaptive(unsigned cores) {
    for (const char* workload : {"primes", "spin:work=1us"}) {
      const Entrant ours = against_fixed_sizes(workload, {cores, 2 * cores});
      rows.push_back({ours, metrics::kPeakThreads, {}, 1, 2 * cores + 2});
      RaceRow crowded = rows.back();
      crowded.ours.setting = Entrant::Setting::beside_hog;
      rows.push_back(crowded);
    }
    for (const char* workload : {"sleep", "tcp", "mixed"}) {
      against_fixed_sizes(workload, {16, 64, kAdaptiveMax});
    }
    // The surge keeps 15 workers busy on average, and hardly ever 32.
    Entrant step = enter("adaptive", "step", kAdaptiveMax, metrics::kP99Ns);
    rows.push_back({step, metrics::kP99Ns, {enter("stealing", "step", 32, metrics::kP99Ns)}, 2});
    step.workload = "step:length=4s";
    rows.push_back({step, {"time to shrink", metrics::kP99Ns, time_to_shrink_ns}, {}, 1, 2e9});
  }

  std::vector<RaceRow> rows;

 private:
  static constexpr unsigned kAdaptiveMax = 256;

  static Entrant stealing(const std::string& workload, unsigned workers, const Metric& metric) {
    return enter("stealing", workload, workers, metric);
  }

  std::span<RaceRow> add(const std::string& workload, const Sizes& sizes, const Metric& metric,
                         const Names& rivals, std::optional<double> ratio) {
    const std::size_t before = rows.size();
    for (const unsigned workers : sizes) {
      const Entrant ours = stealing(workload, workers, metric);
      RaceRow row{ours, metric, on_pools(ours, rivals), ratio};
      if (!row.rivals.empty()) rows.push_back(std::move(row));
    }
    return std::span(rows).subspan(before);
  }

  Entrant against_fixed_sizes(const std::string& workload, const Sizes& sizes) {
    RaceRow row{enter("adaptive", workload, kAdaptiveMax, metrics::kTasksPerS),
                metrics::kTasksPerS,
                {},
                0.85};
    for (const unsigned workers : sizes) {
      const Entrant fixed = stealing(workload, workers, metrics::kTasksPerS);
      std::ranges::copy(on_pools(fixed, joined({"stealing", "mutex"}, kTaskPeers)),
                        std::back_inserter(row.rivals));
    }
    return rows.emplace_back(std::move(row)).ours;
  }
};

}  // namespace

Figure::Figure(const Metric& metric)
    : Figure(metric.name, metric,
             [&metric](const TrialRecord& trial) { return trial.metrics.at(metric); }) {}

std::vector<RaceRow> race_rows(unsigned cores, bool has_earlier_release) {
  RowList list;
  list.add_tasks();
  list.add_forks(has_earlier_release);
  list.add_loops();
  list.add_futures();
  list.add_adaptive(cores);
  return std::move(list.rows);
}

}  // namespace poolbench::detail
