#pragma once

#include "harness/trial/phase_run.hpp"

namespace poolbench::detail {

/// Saturates a fresh pool for a fifth of `duration`, and then measures for `duration`.
void measure_throughput(const TrialSetup& setup, std::chrono::nanoseconds duration,
                        TrialRecord& result);

}  // namespace poolbench::detail
