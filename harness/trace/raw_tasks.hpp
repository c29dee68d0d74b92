// Tasks as a source gives them. Each format has a reader that makes these, and settle() does the
// rest for all of them. All of it throws UsageError.
#pragma once

#include "harness/trace/amounts.hpp"
#include "harness/trace/input.hpp"
#include "harness/trace/trace.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {

inline constexpr std::chrono::hours kLongestServiceTime{24};
inline constexpr int kLongestSpanDays = 366;
/// Either side of zero, which leaves room in 64 bits for a service time.
inline constexpr WideNs kFarthestNs = 9e18L;
/// A number above this is a time since 1970, and not an offset.
inline constexpr WideNs kLateEpochNs = 1e17L;

/// Each list is in the source's order, and is either empty or has an entry for each task.
struct RawTasks {
  static constexpr std::chrono::nanoseconds kUnknown{-1};

  Schedule stamps{};
  bool stamps_are_ends = false;  ///< So that a task arrived its duration before its stamp.
  bool stamps_are_clock_times = false;
  Schedule cpu{};  ///< kUnknown for a task of which only the duration is known.
  Schedule wait{};
  Schedule duration{};
  TraceAccount account{};
};

RawTasks read_csv(Input& input, const TraceSource& source);
RawTasks read_nginx(Input& input, const TraceSource& source);
RawTasks read_otlp(Input& input, const TraceSource& source);
RawTasks read_chrome(Input& input, const TraceSource& source);

/// For a reader to call before it adds a task to `count` others.
void check_room_for_task(std::size_t count, const Input& input);

/// Spreads rounded times, divides durations into CPU and wait, sorts the tasks and starts them at
/// zero. It does not apply the speed.
Trace settle(RawTasks raw, const Input& input, const TraceSource& source);

}  // namespace poolbench::detail
