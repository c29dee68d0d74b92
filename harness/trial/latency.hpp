#pragma once

#include "harness/trial/phase.hpp"
#include "harness/trial/samples.hpp"

namespace poolbench::detail {

struct OfferedLoad {
  Schedule due;
  std::chrono::nanoseconds length;
  std::chrono::nanoseconds warm_up{};  ///< So much of the schedule is played beforehand, untimed.
};

/// Offers the arrivals to a fresh pool, open-loop, and times each from when it was due.
Recording measure_latency(const TrialSetup& setup, const OfferedLoad& offer, TrialResult& result);

}  // namespace poolbench::detail
