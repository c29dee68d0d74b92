#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/trial/result.hpp"
#include "harness/trial/samples.hpp"
#include "harness/trial/spec.hpp"

namespace poolbench::detail {

/// Measures in this process. The pool may leave threads behind, so the process should end after it.
TrialResult run_trial_here(const TrialSpec& spec, Recording* recording = nullptr);

/// Runs run_trial_here as a Google Benchmark, which is given `benchmark_flags`, reports to the
/// parent if there is one, and returns the exit status.
int run_trial_as_benchmark(const TrialSpec& spec, std::vector<std::string> benchmark_flags);

/// Measures in a fresh process of `executable`, under the watchdog. Throws Interrupted.
TrialResult run_trial_in(const std::string& executable, const TrialSpec& spec);

/// How planning, gates and advice get their trials, so that they can be tested without timing.
using TrialRunner = std::function<TrialResult(const TrialSpec&)>;

/// run_trial_in, for this executable.
TrialResult run_own_trial(const TrialSpec& spec);

/// POOL/WORKLOAD/workers:N
std::string benchmark_name(const std::string& pool, const std::string& workload, unsigned workers);

}  // namespace poolbench::detail
