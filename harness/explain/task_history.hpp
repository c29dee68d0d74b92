// The logged events, joined up into tasks and requests.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "workloads/core/event_log.hpp"

namespace poolbench::detail {

class TaskHistory {
 public:
  /// From the start of the phase.
  using Time = std::chrono::nanoseconds;

  /// Names an event, or the segment from it to the next on its thread.
  struct Spot {
    std::size_t thread = 0;
    std::size_t index = 0;

    [[nodiscard]] Spot next() const { return {thread, index + 1}; }
    [[nodiscard]] Spot previous() const { return {thread, index - 1}; }
  };

  /// How a thread spent some time, by the kernel's account. The three add up to it.
  struct Use {
    Time running{};
    Time blocked{};
    Time preempted{};
    /// So much of `preempted` is what waking takes even on an idle machine.
    Time waking{};
  };

  struct Task {
    std::uint64_t id = 0;
    std::optional<Spot> park{}, post{}, posted{}, start{}, end{};
    bool on_worker = false;  ///< Otherwise it ran inside a call of post.
    Use use{};
    Time lock_wait{};  ///< A part of `use.blocked`.
  };

  /// What a thread is in during a segment.
  struct Doing {
    const Task* task = nullptr;  ///< The innermost.
    bool posting = false;        ///< Inside post, and not in a task that this runs.

    [[nodiscard]] bool idle() const { return task == nullptr && !posting; }
  };

  struct Request {
    Time due{};
    std::optional<Spot> finish{};
    std::vector<const Task*> tasks{};
  };

  /// Leaves out the events from `end` on.
  TaskHistory(std::vector<std::vector<Event>> threads, Clock::time_point start,
              Clock::time_point end = Clock::time_point::max());
  TaskHistory(const TaskHistory&) = delete;
  TaskHistory& operator=(const TaskHistory&) = delete;

  [[nodiscard]] const std::vector<std::vector<Event>>& threads() const { return threads_; }
  [[nodiscard]] const std::unordered_map<std::uint64_t, Task>& tasks() const { return tasks_; }
  /// By number, without those of the warm-up.
  [[nodiscard]] const std::map<std::uint64_t, Request>& requests() const { return requests_; }

  [[nodiscard]] const Event& event(Spot spot) const { return threads_[spot.thread][spot.index]; }
  [[nodiscard]] Time time(Spot spot) const { return event(spot).time - start_; }
  [[nodiscard]] Time due(Spot spot) const { return event(spot).due - start_; }
  [[nodiscard]] Doing doing(Spot spot) const { return doing_[spot.thread][spot.index]; }
  [[nodiscard]] Use use(Spot spot) const;
  /// How it spent the time since the event before, or for a thread's first since its birth.
  [[nodiscard]] Use use_before(Spot spot) const;

 private:
  void follow_thread(std::size_t thread);
  void follow_event(Spot spot, std::vector<Doing>& stack);

  std::vector<std::vector<Event>> threads_;
  Clock::time_point start_;
  std::vector<std::vector<Doing>> doing_;
  std::unordered_map<std::uint64_t, Task> tasks_;
  std::map<std::uint64_t, Request> requests_;
};

}  // namespace poolbench::detail
