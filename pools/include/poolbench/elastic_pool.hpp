// A pool in the manner of Java's ThreadPoolExecutor. The poster itself decides, in this order:
//
//   1. below the core size, start a thread for the task;
//   2. else hand the task to an idle worker;
//   3. else queue it;
//   4. if the queue is full, start a temporary thread, up to the maximum;
//   5. else apply the rejection policy.
//
// Any worker that stays idle for the keep-alive retires, while the pool is above its core size.
// Unlike Java's, a new thread takes the oldest queued task, so tasks are handed out in order.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include <poolbench/default_workers.hpp>
#include <poolbench/detail/resizing_pool.hpp>

namespace poolbench {

/// What `post` and `submit` do when the queue is full and the pool is at its maximum.
enum class RejectionPolicy {
  abort,        ///< Throw TaskRejected.
  discard,      ///< Drop the task.
  block,        ///< Wait for room. On one of the pool's own workers, throw WouldDeadlock.
  caller_runs,  ///< Run the task on the posting thread.
  handler,      ///< Pass the task to ElasticOptions::on_rejected.
};

struct ElasticOptions {
  static constexpr std::size_t kUnbounded = std::numeric_limits<std::size_t>::max();

  unsigned core = default_workers();
  unsigned max = core;
  std::optional<unsigned> initial{};  ///< Threads to start at once; `core` if not given.
  std::size_t queue = kUnbounded;     ///< With 0, a task needs a free worker to be accepted.
  std::chrono::nanoseconds keep_alive = std::chrono::seconds(60);
  RejectionPolicy policy = RejectionPolicy::abort;
  /// Called on the posting thread. It may run the task once, keep it for later, or drop it.
  std::function<void(std::function<void()> task)> on_rejected{};
  std::string name = "elastic";

  /// Throws std::invalid_argument if no pool can be made of these options.
  void validate() const {
    detail::checked_size("max", max);
    detail::check_order("core", core, "max", max);
    detail::check_order("initial", initial.value_or(core), "max", max);
    detail::check_duration("the keep-alive", keep_alive);
    if ((policy == RejectionPolicy::handler) != static_cast<bool>(on_rejected)) {
      throw std::invalid_argument("on_rejected and the policy `handler` must be set together");
    }
  }
};

class ElasticPool : public detail::ResizingPool<ElasticPool> {
 public:
  ElasticPool() : ElasticPool(default_workers()) {}
  explicit ElasticPool(unsigned workers)
      : ElasticPool(ElasticOptions{.core = detail::checked_size("workers", workers)}) {}

  explicit ElasticPool(ElasticOptions options)
      : ResizingPool(options.name), options_(std::move(options)) {
    options_.validate();
    launch([this] {
      while (threads() < options_.initial.value_or(options_.core)) hire();
    });
  }

  ~ElasticPool() { shutdown_for_good(); }

 private:
  friend PoolInterface;
  friend LockedPool;
  friend ResizingPool;
  using Admission = detail::Admission;

  Admission admit(detail::Task& task, detail::WhenFull when_full) {
    Lock lock = acquire();
    if (!accepting()) return Admission::stopped;
    if (place(task, when_full, lock)) return Admission::accepted;
    if (when_full == detail::WhenFull::refuse || options_.policy == RejectionPolicy::abort) {
      return Admission::full;
    }
    const detail::Visitors::Visit visit(visitors());
    if (options_.policy == RejectionPolicy::block) {
      await_room(task, std::move(lock));
    } else {
      lock.unlock();
      divert(task);
    }
    return Admission::accepted;
  }

  // Steps 1 to 4. When it succeeds, it may have released the lock.
  bool place(detail::Task& task, detail::WhenFull when_full, Lock& lock) {
    const bool queue_full = queue().size() >= options_.queue;
    if (threads() == 0) {
      if (!hire_first(when_full)) return false;
    } else if (threads() < options_.core ||
               (idle() == 0 && queue_full && threads() < options_.max)) {
      try_hire();
    }
    if (idle() > 0) {
      hand_over(task, lock);
      return true;
    }
    if (queue_full) return false;
    queue().push(task);
    count_accepted();
    return true;
  }

  void hand_over(detail::Task& task, Lock& lock) {
    Worker& worker = assign();
    if (queue().empty()) {
      worker.task = std::move(task);
    } else {
      // Only a worker hired just now is idle beside a queued task. It has yet to take the lock, so
      // it finds its task even if the push throws.
      queue().pop(worker.task);
      queue().push(task);
    }
    count_accepted();
    unlock_and_notify(lock, worker.signal);
  }

  // It throws PoolStopped itself, because the pool may be gone by the time `admit` has returned.
  void await_room(detail::Task& task, Lock lock) {
    if (on_worker()) throw WouldDeadlock("a worker cannot wait for room in its own pool");
    try {
      do {
        room_.wait(lock);
        if (!accepting()) {
          count_rejection();
          throw PoolStopped();
        }
      } while (!place(task, detail::WhenFull::apply_policy, lock));
    } catch (...) {
      room_.notify_one();  // Passes on the room that this poster was offered.
      throw;
    }
  }

  void divert(detail::Task& task) {
    count_rejection();
    if (options_.policy == RejectionPolicy::caller_runs) {
      run(task);
    } else if (options_.policy == RejectionPolicy::handler) {
      options_.on_rejected([shared = std::make_shared<detail::Task>(std::move(task))] {
        if (detail::Task once = std::move(*shared)) once();
      });
    }
  }

  void work(Worker& self, Lock& lock) {
    while (await_task_or_expire(self, lock)) {
      run_unlocked(self.task, lock);
      if (queue().empty()) {
        make_idle(self);
      } else {
        queue().pop(self.task);
      }
      room_.notify_one();
    }
  }

  // The pool passes its core size only while nobody is idle, so a worker that sleeps without a
  // deadline never turns out to be one too many.
  bool await_task_or_expire(Worker& self, Lock& lock) {
    if (!self.task && threads() > options_.core) {
      const bool called = self.signal.wait_for(lock, options_.keep_alive,
                                               [&] { return self.task || self.dismissed; });
      if (!called && threads() > options_.core) dismiss(self);
    }
    return await_task(self, lock);
  }

  void phase_changed() { room_.notify_all(); }

  const ElasticOptions options_;
  std::condition_variable room_;
};

}  // namespace poolbench
