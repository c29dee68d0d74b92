#pragma once

#include "harness/trial/phase.hpp"

namespace poolbench::detail {

/// Saturates a fresh pool for a fifth of `duration`, and then measures for `duration`.
void measure_throughput(const TrialSetup& setup, std::chrono::nanoseconds duration,
                        TrialResult& result);

}  // namespace poolbench::detail
