#pragma once

#include <atomic>
#include <cstdint>

#include <poolbench/detail/stealing/deque.hpp>
#include <poolbench/detail/stealing/entrance.hpp>
#include <poolbench/detail/stealing/pace.hpp>
#include <poolbench/detail/task.hpp>

namespace poolbench::detail::stealing {

/// The half of a join that another worker may take. It lives on the stack of the task that made it.
struct Fork {
  void (*execute)(Fork&) noexcept;
};

using TaskSlot = RealSync::Slot<Task>;
using ForkSlot = RealSync::Slot<Fork*>;
using TaskEntrance = Entrance<Task, 256>;

static_assert(sizeof(TaskSlot) == 64, "a queued task takes one cache line");

/// The most tasks that a worker may claim from a lane at once.
inline constexpr unsigned kLargestBatch = 256;

struct Worker {
  Worker(const void* owner, unsigned position, std::chrono::nanoseconds longest_spin)
      : pool(owner), number(position), victim(position), watched(position), spin(longest_spin) {}

  // Forks are apart from tasks, so that a task that waits for one never picks up unrelated work.
  Deque<Task, 1024> tasks;
  Deque<Fork*, 1024> forks;

  // Written only by this worker.
  alignas(kApart) const void* const pool;
  const unsigned number;
  std::atomic<std::uint64_t> completed{0};
  std::atomic<bool> busy{false};

  // Private to this worker.
  unsigned victim;
  unsigned helping = 0;
  TaskEntrance::Node* lane = nullptr;
  bool claimed_lately = false;
  unsigned watched;
  std::int64_t watched_oldest = -1;
  BatchPace batch;
  SpinPace spin;
  StreamPace stream;
};

inline constinit thread_local Worker* this_worker = nullptr;

}  // namespace poolbench::detail::stealing
