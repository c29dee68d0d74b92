#pragma once

#include "harness/trial/phase_run.hpp"
#include "harness/trial/samples.hpp"

namespace poolbench::detail {

struct OfferedLoad {
  Schedule due;  ///< For a closed loop, as many times Sample::kNever as it may record.
  std::chrono::nanoseconds length;
  std::chrono::nanoseconds warm_up{};  ///< So much of the schedule is played beforehand, untimed.
  bool witness = false;
};

/// Offers the arrivals to a fresh pool, and times each from when it was due.
Recording measure_latency(const TrialSetup& setup, const OfferedLoad& offer, TrialRecord& result);

}  // namespace poolbench::detail
