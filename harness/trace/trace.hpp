// A recorded load.
#pragma once

#include <chrono>
#include <vector>

#include "harness/model/plan.hpp"

namespace poolbench::detail {

/// One entry for each task, in order of arrival. There is at least one task.
struct Trace {
  std::vector<std::chrono::nanoseconds>
      due;  ///< From the first arrival on, with the speed applied.
  std::vector<std::chrono::nanoseconds> cpu;   ///< Empty if the file has no such column.
  std::vector<std::chrono::nanoseconds> wait;  ///< Likewise.

  [[nodiscard]] bool has_service_times() const { return !cpu.empty() || !wait.empty(); }
};

/// Throws UsageError, with the line and column where there is one.
Trace load_trace(const TraceSource& source);

TraceFacts describe_trace(const TraceSource& source, const Trace& trace);

}  // namespace poolbench::detail
