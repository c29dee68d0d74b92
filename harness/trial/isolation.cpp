// Both ends of a trial in a process of its own.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "base/child.hpp"
#include "base/usage_error.hpp"
#include "harness/store/json.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {
namespace {

// Leaves a child's output to the pool, whose last words explain a crash.
struct SilentReporter final : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

int run_trial_as_benchmark(const TrialSpec& spec, std::vector<std::string> benchmark_flags) {
  std::vector<char*> arguments{program_invocation_name};
  for (std::string& flag : benchmark_flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1) throw UsageError(fmt::format("unknown flag {}", arguments[1]));

  TrialResult result;
  bool failed = false;
  const auto measure = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      result = run_trial_here(spec);
      state.SetIterationTime(result.real_time_ns() / 1e9);
    }
    for (const auto& [name, value] : result.metrics) state.counters[name] = value;
    state.SetLabel(name_of(result.status));
    if (!has_figures(result.status)) state.SkipWithError(result.reason.c_str());
    failed = failed || is_failure(result.status);
  };
  const std::string name = benchmark_name(spec.pool, spec.workload, spec.workers);
  benchmark::RegisterBenchmark(name.c_str(), measure)->UseManualTime()->Iterations(1);

  SilentReporter silent;
  if (benchmark::RunSpecifiedBenchmarks(has_parent() ? &silent : nullptr) == 0) {
    throw UsageError("the filter does not match " + name);
  }
  const bool reported =
      report_to_parent(json_text({{"protocol", kTrialProtocol}, {"trial", result}}));
  return failed && !reported ? 1 : 0;
}

TrialResult run_trial_in(const std::string& executable, const TrialSpec& spec) {
  const ChildResult child =
      run_child(with_flags({executable, "trial"}, spec_flags(spec)), spec.timeout);
  if (child.end == ChildResult::End::out_of_time) {
    return {Status::timeout,
            fmt::format("hung, or needs a --timeout above {}", spec_flags(spec).at("timeout"))};
  }
  const Json report = Json::parse(child.report, nullptr, false);
  if (!child.succeeded() || !report.is_object()) return {Status::crashed, child.account()};
  return report.at("trial");
}

TrialResult run_own_trial(const TrialSpec& spec) { return run_trial_in(kSelf, spec); }

}  // namespace poolbench::detail
