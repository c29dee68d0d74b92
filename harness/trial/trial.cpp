#include "harness/trial/trial.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <fstream>

#include "base/random.hpp"
#include "harness/trial/latency.hpp"
#include "harness/trial/replay.hpp"
#include "harness/trial/throughput.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

void prepare_process() {
  // By default the kernel lets every sleep run 50 us over. Threads inherit this setting.
  prctl(PR_SET_TIMERSLACK, 1);
  // Thousands of workers may each hold a socket.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

OfferedLoad make_offer(const TrialSpec& spec, const ConfiguredWorkload& load, const Trace* trace) {
  if (trace != nullptr) return {trace->due, replay_length(*trace)};
  ArrivalPattern pattern = load.arrivals;
  if (spec.rate > 0) pattern.rate = spec.rate;
  // Arrivals and service times must not come from the same draws.
  const std::uint64_t seed = draw(spec.seed, ~0ULL);
  if (const auto& surge = load.shape.surge) {
    return {draw_surge_schedule(pattern, *surge, seed), surge->length};
  }
  return {draw_schedule(pattern, spec.duration, seed), spec.duration,
          std::min<std::chrono::nanoseconds>(spec.duration / 10, std::chrono::milliseconds(50))};
}

void add_process_figures(TrialResult& result) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  result.metrics["context_switches"] = static_cast<double>(usage.ru_nvcsw + usage.ru_nivcsw);
  // ru_maxrss would include the parent's memory, from before the exec.
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kib = 0; word == "VmHWM:" && status >> kib) {
      result.metrics["peak_rss_bytes"] = kib * 1024;
    }
  }
}

}  // namespace

TrialResult run_trial_here(const TrialSpec& spec, Recording* recording) {
  const auto trace = spec.trace ? std::make_shared<const Trace>(load_trace(*spec.trace)) : nullptr;
  ConfiguredPool pool = configure_pool(spec.pool, std::max(spec.workers, 1U));
  ConfiguredWorkload load = configure_load(spec.workload, trace);
  if (load.shape.needs_fork_join && !pool.entry->fork_join) {
    return {Status::unsupported, kNoForkJoin};
  }
  prepare_process();
  load.body->prepare({spec.seed, spec.step_ns > 0 ? FractionalNs(spec.step_ns) : calibrate_step()});

  const TrialSetup setup{pool, load, spec.timeout / 4};
  TrialResult result;
  if (spec.phases.throughput && load.shape.throughput_phase) {
    measure_throughput(setup, spec.duration, result);
  }
  if (spec.phases.latency && load.shape.latency_phase && !is_failure(result.status)) {
    Recording recorded = measure_latency(setup, make_offer(spec, load, trace.get()), result);
    if (load.shape.surge) result.timeline = make_timeline(recorded);
    if (recording != nullptr) *recording = std::move(recorded);
  }
  add_process_figures(result);
  // An abandoned pool may still be running this workload's tasks.
  if (!result.warnings.empty()) std::ignore = load.body.release();
  return result;
}

std::string benchmark_name(const std::string& pool, const std::string& workload, unsigned workers) {
  return fmt::format("{}/{}/workers:{}", pool, workload, workers);
}

}  // namespace poolbench::detail
