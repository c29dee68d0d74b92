// What the latency phase recorded, and the figures that follow from it.
#pragma once

#include <chrono>
#include <utility>
#include <vector>

#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

/// One arrival's times, from the start of the phase.
struct Sample {
  static constexpr std::chrono::nanoseconds kNever = std::chrono::nanoseconds::max();

  std::chrono::nanoseconds due;
  std::chrono::nanoseconds posted = kNever;
  std::chrono::nanoseconds started = kNever;
  std::chrono::nanoseconds finished = kNever;
};

struct Recording {
  std::chrono::nanoseconds length{};
  std::vector<Sample> samples{};  ///< In order of `due`.
  std::vector<std::pair<std::chrono::nanoseconds, unsigned>> pool_threads{};
};

/// Whether the backlog grew all through the phase. One stall, however long, does not count: the
/// backlog that it leaves shrinks again.
bool backlog_grows(const Recording& recording);

/// Adds the latency metrics and the distribution of the arrivals that finished.
void add_latency_figures(const Recording& recording, TrialRecord& result);

Timeline make_timeline(const Recording& recording);

}  // namespace poolbench::detail
