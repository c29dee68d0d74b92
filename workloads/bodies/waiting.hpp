// What the workloads that wait have in common.
#pragma once

#include <algorithm>
#include <thread>

#include <poolbench/detail/workload.hpp>

#include "base/clocks.hpp"

namespace poolbench::detail {

/// Sleeps. Returns whether at least that much time passed.
inline bool wait_for(FractionalNs time) {
  const auto whole = std::chrono::round<std::chrono::nanoseconds>(time);
  const Clock::time_point due = Clock::now() + whole;
  std::this_thread::sleep_for(whole);
  return Clock::now() >= due;
}

/// The rate that keeps two workers waiting: too much for one worker, and easy for four.
inline double rate_for_wait(FractionalNs wait) {
  return 2e9 / std::max(wait, FractionalNs(std::chrono::microseconds(200))).count();
}

}  // namespace poolbench::detail
