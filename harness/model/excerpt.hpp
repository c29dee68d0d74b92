// The part of a recording that is shown as an event trace. Times count from the start of the phase.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "harness/model/explanation.hpp"

namespace poolbench::detail {

struct Excerpt {
  /// A stretch of time on a thread or a CPU.
  struct Span {
    std::size_t on = 0;
    std::chrono::nanoseconds from{};
    std::chrono::nanoseconds to{};
  };

  struct Task {
    std::uint64_t id = 0;
    std::optional<Span> post{};
    Span run{};
    bool on_worker = true;  ///< Otherwise it ran inside a call of post.
    std::chrono::nanoseconds running{};
    std::chrono::nanoseconds blocked{};
    std::chrono::nanoseconds preempted{};
  };

  std::vector<Task> tasks{};
  std::size_t tasks_left_out = 0;
  /// How many tasks were posted and had not started, from each time on.
  std::vector<std::pair<std::chrono::nanoseconds, std::int64_t>> backlog{};
  std::vector<Span> stalls{};
  std::vector<CriticalPath> slowest{};
};

}  // namespace poolbench::detail
