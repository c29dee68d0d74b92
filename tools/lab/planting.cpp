#include "tools/lab/planting.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <cmath>
#include <thread>
#include <vector>

#include "base/clocks.hpp"
#include "base/random.hpp"
#include "base/threads.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {
namespace {

void stall_cpu(int cpu) {
  pin_to_cpu(cpu);
  const sched_param urgent{1};
  sched_setscheduler(0, SCHED_FIFO, &urgent);
  for (std::uint64_t stall = 0;; ++stall) {
    std::this_thread::sleep_for(from_seconds(0.036 * draw_fraction(draw(0, cpu), stall)));
    for (const auto end = Clock::now() + std::chrono::milliseconds(2); Clock::now() < end;) {
    }
  }
}

// The median of what `figure` gives for several seeds; it may give nothing.
double pilot(TrialSpec spec, std::size_t trials,
             const std::function<double(const TrialSpec&)>& figure) {
  std::vector<double> values;
  for (; values.size() < trials; ++spec.seed) {
    if (const double value = figure(spec); !std::isnan(value)) values.push_back(value);
  }
  return median(values);
}

double quiet_p99_of(const TrialSpec& spec) {
  const TrialRecord record = run_own_trial(spec);
  const double* quiet = record.metrics.find(metrics::kP99QuietNs);
  return quiet != nullptr ? *quiet : NAN;
}

}  // namespace

void stall_the_host() {
  std::vector<std::jthread> threads;
  for (const int cpu : allowed_cpus()) threads.emplace_back(stall_cpu, cpu);
}

Label plant_loss(const TrialSpec& spec, double loss) {
  const double task_ns = pilot(spec, 11, [](TrialSpec each) {
    each.phases.latency = false;
    return 1e9 * each.cell.workers / run_own_trial(each).metrics.at(metrics::kTasksPerS);
  });
  return fmt::format("planted:steps={:.0f}", 50 * task_ns * loss / (1 - loss) / spec.step_ns);
}

Label plant_tail(TrialSpec spec, double factor) {
  spec.phases.throughput = false;
  spec.witness = true;
  const auto label = [](double delay_ns) {
    return fmt::format("planted:delay={:.0f}ns", delay_ns);
  };
  double delay_ns = factor * pilot(spec, 11, quiet_p99_of);
  // A delayed task holds up others too, so the size is found by trial.
  for (int attempt = 0; attempt < 3; ++attempt) {
    delay_ns *= factor / pilot(spec, 25, [&](TrialSpec each) {
                  const double before = quiet_p99_of(each);
                  each.cell.pool = label(delay_ns);
                  return quiet_p99_of(each) / before;
                });
  }
  return label(delay_ns);
}

}  // namespace poolbench::detail
