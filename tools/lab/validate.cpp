// `make validate`: holds the harness's figures against queueing theory, and shows its own cost.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <queue>

#include "base/quantities.hpp"
#include "harness/cli/commands.hpp"
#include "harness/output/text_table.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {
namespace {

struct Delays {
  std::vector<double> measured;
  std::vector<double> ideal;
  std::vector<double> wake_ups;  // Measured where the ideal queue had a worker long idle.
};

// An ideal first-in, first-out queue, given the same posts and the measured service times.
Delays simulate_queue(const Recording& recording, unsigned workers) {
  using Time = std::chrono::nanoseconds;
  std::priority_queue<Time, std::vector<Time>, std::greater<>> free_at({},
                                                                       std::vector<Time>(workers));
  Delays delays;
  for (const Sample& task : recording.samples) {
    const auto measured = static_cast<double>((task.started - task.posted).count());
    const Time start = std::max(task.posted, free_at.top());
    if (task.posted - free_at.top() > std::chrono::microseconds(500))
      delays.wake_ups.push_back(measured);
    free_at.pop();
    free_at.push(start + (task.finished - task.started));
    delays.measured.push_back(measured);
    delays.ideal.push_back(static_cast<double>((start - task.posted).count()));
  }
  return delays;
}

double mean_delay(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double p99_delay(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  return quantile(sorted, 0.99);
}

bool validate_queue(unsigned workers, TextTable& table) {
  constexpr double kTasks = 12'000;
  constexpr double kServiceSeconds = 0.002;
  const double rate = 0.8 * workers / kServiceSeconds;
  const std::chrono::duration<double> length(std::max(kTasks / rate, 5.0));
  fmt::print(stderr, "{} workers, for {:.0f} s\n", workers, length.count());
  const auto [result, recording, owed] =
      run_trial_here({.cell = {"mutex", "sleep:wait=2ms:dist=exp", workers},
                      .phases = {.throughput = false},
                      .duration = std::chrono::ceil<std::chrono::milliseconds>(length),
                      .rate = rate});
  if (result.samples != recording.samples.size()) {
    throw std::runtime_error("not every task finished: " + result.reason);
  }
  const Delays delays = simulate_queue(recording, workers);
  bool agrees = true;
  for (const auto& [name, figure] :
       {std::pair{"mean", &mean_delay}, std::pair{"P99", &p99_delay}}) {
    const double measured = figure(delays.measured);
    const double ideal = figure(delays.ideal);
    const double wake_up = delays.wake_ups.empty() ? 0 : mean_delay(delays.wake_ups);
    const bool close = std::abs(measured - ideal) <= 0.15 * ideal + wake_up;
    table.push_back({std::to_string(workers), name, std::to_string(result.samples),
                     show_ns(measured), show_ns(ideal),
                     fmt::format("{:+.1f}%", 100 * (measured / ideal - 1)), show_ns(wake_up),
                     close ? "agrees" : "DIFFERS"});
    agrees = agrees && close;
  }
  return agrees;
}

int validate() {
  TextTable table{{"workers", "delay", "tasks", "measured", "ideal", "gap", "mean wake-up", ""}};
  bool agrees = true;
  for (const unsigned workers : {1, 4, 16}) agrees = validate_queue(workers, table) && agrees;
  fmt::print(
      "Queueing delay of mutex on sleep:wait=2ms:dist=exp at 80% load.\n"
      "It must be within 15% of an ideal FIFO queue's, plus the wake-up time.\n\n{}\n",
      align_table(table, 2));

  std::vector<double> costs(9);
  for (double& cost : costs) {
    cost =
        run_own_trial({.cell = {"inline", "empty"}, .phases = {.latency = false}}).real_time_ns();
  }
  fmt::print("The harness's own cost (inline on empty): {} a task. The aim is under 10 ns.\n",
             show_ns(median(costs)));
  return agrees ? kExitFine : kExitFinding;
}

const bool kValidateAdded =
    add_command({"validate", 30, "Check the harness against queueing theory",
                 [](CLI::App& /*app*/) { return Action(validate); }});

}  // namespace
}  // namespace poolbench::detail
