// What the four pools with a lock have in common: the lock, the queue, the count of unfinished
// tasks, and the way from open to stopped.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include <poolbench/detail/pool_interface.hpp>
#include <poolbench/detail/visitors.hpp>

namespace poolbench::detail {

/// The pool whose lock this thread holds while it runs the user's code. Only an observer does.
inline constinit thread_local const void* this_thread_observing = nullptr;

/// A pool only moves down this list.
enum class Phase {
  open,
  draining,   // Takes tasks only from its own workers.
  abandoned,  // Takes none.
  stopped,    // Takes none, has none, and its threads must end.
};

/// The design supplies `phase_changed()`, which is called with the lock held.
template <class Design, class Queue>
class LockedPool : public PoolInterface<Design> {
 protected:
  using Lock = std::unique_lock<std::mutex>;

  LockedPool() = default;
  ~LockedPool() = default;

  [[nodiscard]] Lock acquire() const {
    if (this_thread_observing == this) [[unlikely]] {
      throw WouldDeadlock("an observer must not call the pool that it observes");
    }
    return Lock(mutex_);
  }

  // The steps that PoolInterface asks for.

  void await_idle() {
    Lock lock = acquire();
    all_done_.wait(lock, [this] { return unfinished_ == 0; });
  }

  void close() {
    const Lock lock = acquire();
    advance_to(Phase::draining);
  }

  void abandon() {
    Lock lock = acquire();
    advance_to(Phase::abandoned);
    Queue dropped = std::exchange(queue_, Queue());
    const std::size_t count = dropped.size();
    lock.unlock();
    for (Task task; !dropped.empty();) {
      dropped.pop(task);
      this->discard(task);
    }
    lock.lock();
    count_finished(count);
  }

  // For the design's constructor and destructor.

  /// Calls `start_threads()` with the lock held. If it throws, the threads it did start are ended.
  template <class F>
  void launch(F start_threads) {
    try {
      const Lock lock = acquire();
      start_threads();
    } catch (...) {
      this->shutdown();
      throw;
    }
  }

  void shutdown_for_good() {
    this->shutdown();
    visitors_.await_none();
  }

  // The rest needs the lock.

  [[nodiscard]] bool accepting() const noexcept {
    return phase_ == Phase::open || (phase_ == Phase::draining && this->on_worker());
  }

  [[nodiscard]] bool stopped() const noexcept { return phase_ == Phase::stopped; }

  /// No worker may leave before the last task has finished: that task might yet post a child and
  /// wait for it.
  void stop_when_idle(Lock& lock) {
    all_done_.wait(lock, [this] { return unfinished_ == 0; });
    advance_to(Phase::stopped);
  }

  void count_accepted() noexcept { ++unfinished_; }

  /// Runs an accepted task and destroys its captures, with the lock released meanwhile.
  void run_unlocked(Task& task, Lock& lock) {
    lock.unlock();
    this->run(task);
    lock.lock();
    ++completed_;
    count_finished(1);
  }

  /// Releases the lock and then wakes one thread. See Visitors.
  void unlock_and_notify(Lock& lock, std::condition_variable& signal) {
    const Visitors::Visit visit(visitors_);
    lock.unlock();
    signal.notify_one();
  }

  [[nodiscard]] PoolStats snapshot(unsigned threads, unsigned busy) const noexcept {
    return {.threads = threads,
            .busy = busy,
            .idle = threads - busy,
            .queued = queue_.size(),
            .completed = completed_,
            .rejected = this->rejections()};
  }

  [[nodiscard]] Queue& queue() noexcept { return queue_; }
  [[nodiscard]] const Queue& queue() const noexcept { return queue_; }
  [[nodiscard]] Visitors& visitors() noexcept { return visitors_; }

 private:
  void advance_to(Phase phase) {
    if (phase <= phase_) return;
    phase_ = phase;
    static_cast<Design&>(*this).phase_changed();
  }

  void count_finished(std::size_t tasks) noexcept {
    unfinished_ -= tasks;
    if (unfinished_ == 0) all_done_.notify_all();
  }

  mutable std::mutex mutex_;
  Phase phase_ = Phase::open;
  std::size_t unfinished_ = 0;  // Accepted tasks whose captures have not yet been destroyed.
  std::uint64_t completed_ = 0;
  Queue queue_;
  std::condition_variable all_done_;
  Visitors visitors_;
};

}  // namespace poolbench::detail
