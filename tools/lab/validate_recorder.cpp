// `validate-recorder`: what a Recorder costs, and whether a replay gives the program's latency.
#include <fmt/format.h>
#include <sys/mman.h>

#include <latch>
#include <thread>

#include <poolbench/mutex_pool.hpp>
#include <poolbench/recorder.hpp>

#include "base/clocks.hpp"
#include "base/quantities.hpp"
#include "base/random.hpp"
#include "harness/cli/commands.hpp"
#include "harness/output/text_table.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trial/trial.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kPairs = 9;

struct KnownLoad {
  const char* name;
  unsigned workers;
  double rate;
  FractionalNs cpu;  // Each task's times are from half to one and a half of these.
  FractionalNs wait;
  const char* columns = "";  // For the replay.
};

// A program that knows nothing of the harness. Returns its median time from post to finish.
double run_recorded_program(const KnownLoad& load, FractionalNs step, std::uint64_t seed,
                            const std::string& file) {
  const Schedule due = draw_schedule({load.rate}, 500ms, seed);
  std::vector<double> latencies(due.size());
  std::latch finished(std::ssize(due));
  Recorder recorder(file);
  MutexPool pool(load.workers);
  const Clock::time_point start = Clock::now();
  for (std::size_t i = 0; i < due.size(); ++i) {
    std::this_thread::sleep_until(start + due[i]);
    pool.post(recorder.wrap([&, i, posted = Clock::now()] {
      compute(steps_for(load.cpu * (0.5 + draw_fraction(2, i)), step));
      std::this_thread::sleep_for(load.wait * (0.5 + draw_fraction(3, i)));
      latencies[i] = FractionalNs(Clock::now() - posted).count();
      finished.count_down();
    }));
  }
  finished.wait();
  return median(latencies);
}

void show_recording_cost(const std::string& file) {
  constexpr int kTasks = 200'000;
  std::vector<double> costs(9);
  Recorder recorder(file);
  for (double& cost : costs) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < kTasks; ++i) recorder.wrap([] {})();
    cost = FractionalNs(Clock::now() - start).count() / kTasks;
  }
  recorder.close();
  fmt::print(
      "Wrapping, running and recording an empty task takes {}. Of {} in a row, {} were dropped.\n",
      show_ns(median(costs)), show_count(9.0 * kTasks), recorder.dropped());
}

int record_and_replay() {
  const Descriptor scratch(or_throw(memfd_create("recording", 0), "memfd_create"));
  const std::string file = fmt::format("/proc/self/fd/{}", scratch.get());
  const FractionalNs step = calibrate_step();
  TextTable table{{"load", "workers", "program", "replay", ""}};
  // The host's noise comes and goes, so each recording is set against the replay that follows it.
  const auto replay_agrees = [&](const KnownLoad& load) {
    std::vector<double> programs;
    std::vector<double> ratios;
    for (std::uint64_t pair = 0; pair < kPairs; ++pair) {
      programs.push_back(run_recorded_program(load, step, pair, file));
      const TrialRecord replay = run_own_trial({.cell = {"mutex", "trace", load.workers},
                                                .phases = {.throughput = false},
                                                .trace = TraceSource{file, load.columns},
                                                .step_ns = step.count()});
      ratios.push_back(replay.metrics.at(metrics::kP50Ns) / programs.back());
    }
    const double gap = median(ratios) - 1;
    const bool close = std::abs(gap) <= 0.2;
    table.push_back({load.name, std::to_string(load.workers), show_ns(median(programs)),
                     fmt::format("{:+.1f}%", 100 * gap), close ? "agrees" : "DIFFERS"});
    return close;
  };
  bool sound = true;
  for (const KnownLoad& load : {KnownLoad{"500/s of 1ms CPU", 1, 500, 1ms, 0ms},
                                {"1000/s of 300us CPU", 2, 1000, 300us, 0ms},
                                {"1000/s of 200us CPU and 2ms wait", 4, 1000, 200us, 2ms},
                                {"the same, near the pool's limit", 3, 1000, 200us, 2ms}}) {
    sound = replay_agrees(load) && sound;
  }
  const KnownLoad control{
      "a control: replayed without its waits", 4, 1000, 200us, 2ms, "wait=none"};
  sound = !replay_agrees(control) && sound;
  fmt::print(
      "Median latency on the mutex pool, in {} pairs. Each replay but the control must be within "
      "20%.\n\n{}\n",
      kPairs, align_table(table, 1));
  show_recording_cost(file);
  return sound ? kExitFine : kExitFinding;
}

const bool kValidateRecorderAdded =
    add_command({"validate-recorder", 33, "Record a program, and replay it",
                 [](CLI::App& /*app*/) { return Action(record_and_replay); }});

}  // namespace
}  // namespace poolbench::detail
