// Where work is put, and how a worker finds it. It runs nothing itself.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <poolbench/detail/stealing/sleep.hpp>
#include <poolbench/detail/stealing/worker.hpp>

namespace poolbench::detail::stealing {

/// Something to run: a fork if there is one, and otherwise a task.
struct Work {
  TaskSlot task;
  Fork* fork = nullptr;
};

class Scheduler {
 public:
  Scheduler(unsigned workers, std::chrono::nanoseconds longest_spin) : sleep_(workers) {
    workers_.reserve(workers);
    for (unsigned number = 0; number < workers; ++number) {
      workers_.push_back(std::make_unique<Worker>(this, number, longest_spin));
    }
  }

  ~Scheduler() {
    while (waking_.load(acquire) != 0) std::this_thread::yield();
  }

  [[nodiscard]] const std::vector<std::unique_ptr<Worker>>& workers() const { return workers_; }
  [[nodiscard]] Sleep<>& sleep() { return sleep_; }

  /// The calling thread, if it is one of these workers.
  [[nodiscard]] Worker* caller() const noexcept {
    Worker* worker = this_worker;
    return worker != nullptr && worker->pool == this ? worker : nullptr;
  }

  /// Makes a Task of `source`, which must not throw or run the user's code. Returns false, and
  /// leaves `source` alone, for an outside post after close().
  template <class Source>
  [[gnu::always_inline]] bool put(Source&& source) {
    Worker* worker = caller();
    if (worker != nullptr && worker->tasks.has_room()) {
      worker->tasks.free_slot().put(std::forward<Source>(source));
      worker->tasks.publish();
      sleep_.notify();
      return true;
    }
    return put_in_lane(std::forward<Source>(source), worker != nullptr);
  }

  /// The worker's fork deque must have room.
  [[gnu::always_inline]] void put_fork(Worker& worker, Fork& fork) noexcept {
    worker.forks.free_slot().put(&fork);
    // Its parent runs a fork that nobody takes, so an overlooked one costs only parallelism, and
    // only until the next fork. The first one still gets the full protocol.
    if (worker.forks.surely_empty()) [[unlikely]] {
      worker.forks.publish();
    } else {
      worker.forks.publish_quietly();
    }
    sleep_.notify();
  }

  /// Claims up to `most` outside tasks. The oldest goes to `first`, and the others onto the
  /// worker's deque, where they come up in order and can be stolen.
  std::uint64_t claim(Worker& worker, std::uint64_t most, TaskSlot& first) noexcept {
    if (!worker.tasks.has_room(static_cast<std::int64_t>(most))) most = 1;
    const std::uint64_t count =
        entrance_.claim(worker.lane, most, [&](std::uint64_t i, std::uint64_t all) -> TaskSlot& {
          return i == 0 ? first : worker.tasks.free_slot(static_cast<std::int64_t>(all - 1 - i));
        });
    if (count > 1) {
      // On their way here these tasks were in no queue, so this counts as adding work.
      worker.tasks.publish(static_cast<std::int64_t>(count - 1));
      sleep_.notify();
    }
    return count;
  }

  /// Tries each other worker once, starting with the last that had something.
  bool steal(Worker& thief, Work& work, bool forks_only = false) noexcept {
    for (std::size_t tried = 0; tried < workers_.size(); ++tried) {
      Worker& victim = *workers_[thief.victim];
      if (ForkSlot fork; victim.forks.steal(fork)) {
        work.fork = fork.item;
        return true;
      }
      if (!forks_only && victim.tasks.steal(work.task)) return true;
      if (++thief.victim == workers_.size()) thief.victim = 0;
    }
    return false;
  }

  /// Takes any queued task, from any thread.
  bool take_any_task(TaskSlot& task) noexcept {
    TaskEntrance::Node* cursor = nullptr;
    return entrance_.claim(cursor, 1, [&](auto, auto) -> TaskSlot& { return task; }) > 0 ||
           std::any_of(workers_.begin(), workers_.end(),
                       [&](const auto& worker) { return worker->tasks.steal(task); });
  }

  /// Whether anything is queued, or being posted.
  [[nodiscard]] bool has_work() const noexcept {
    return entrance_.active() ||
           std::any_of(workers_.begin(), workers_.end(), [](const auto& each) {
             return each->tasks.has_items() || each->forks.has_items();
           });
  }

  [[nodiscard]] std::size_t queued() const noexcept {
    std::size_t count = 0;
    for (const auto* lane = entrance_.first(); lane != nullptr; lane = lane->next)
      count += lane->size();
    for (const auto& worker : workers_) count += worker->tasks.size();
    return count;
  }

  /// Refuses outside posts, and waits for those that got in before.
  void close() noexcept {
    sleep_.close();
    for (const auto* lane = entrance_.first(); lane != nullptr; lane = lane->next) {
      while (lane->leased()) std::this_thread::yield();
    }
  }

  void await_idle() {
    std::unique_lock lock(idle_mutex_);
    idle_waiters_.fetch_add(1, seq_cst);
    became_idle_.wait(lock, [this] { return sleep_.idle([this] { return queued() > 0; }); });
    idle_waiters_.fetch_sub(1, relaxed);
  }

  [[nodiscard]] bool idle_awaited() const noexcept { return idle_waiters_.load(seq_cst) > 0; }

  /// From searching to parked, and back once woken.
  void park(const Worker& worker) {
    trim_lanes();
    sleep_.park(worker.number, [this] { return has_work(); });
    if (idle_awaited() && sleep_.all_parked(sleep_.read())) {
      const std::lock_guard lock(idle_mutex_);
      became_idle_.notify_all();
    }
    sleep_.wait(worker.number);
  }

 private:
  // A pool is known by a number and not by its address, which a later pool may get.
  struct LastLane {
    std::uint64_t pool;
    TaskEntrance::Node* lane;
  };

  template <class Source>
  [[gnu::always_inline]] bool put_in_lane(Source&& source, bool from_worker) {
    TaskEntrance::Node& lane = lease_lane();
    const SleepState state = sleep_.read();
    if (state.closed() && !from_worker) [[unlikely]] {
      lane.release_unused();
      return false;
    }
    try {
      lane.free_slot().put(std::forward<Source>(source));
    } catch (...) {
      lane.release_unused();
      throw;
    }
    if (state.needs_wake()) [[unlikely]] {
      publish_and_wake(lane);
    } else {
      lane.publish_and_release();
    }
    return true;
  }

  TaskEntrance::Node& lease_lane() {
    if (last_lane_.pool != id_ || !last_lane_.lane->try_lease()) [[unlikely]] {
      last_lane_ = {id_, &entrance_.lease_any()};
    }
    return *last_lane_.lane;
  }

  // Once published, the task may finish and lead another thread to destroy the pool.
  [[gnu::noinline]] void publish_and_wake(TaskEntrance::Node& lane) noexcept {
    waking_.fetch_add(1, relaxed);
    lane.publish_and_release();
    sleep_.wake_one();
    waking_.fetch_sub(1, release);
  }

  // Gives back the memory of a burst. What is kept lets a steady load run without allocating.
  void trim_lanes() noexcept {
    constexpr std::size_t kKeptBlocks = 512;
    for (auto* lane = entrance_.first(); lane != nullptr; lane = lane->next) {
      if (lane->blocks() > kKeptBlocks && !lane->active() && lane->try_lease()) {
        lane->trim(kKeptBlocks);
        lane->release_unused();
      }
    }
  }

  static inline constinit thread_local LastLane last_lane_{0, nullptr};
  static inline std::atomic<std::uint64_t> last_id_{0};

  // Each shared library may have its own counter, so the counter's address is part of the number.
  const std::uint64_t id_ = (reinterpret_cast<std::uintptr_t>(&last_id_) << 20) + ++last_id_;
  std::vector<std::unique_ptr<Worker>> workers_;
  TaskEntrance entrance_;
  std::atomic<unsigned> idle_waiters_{0};
  Sleep<> sleep_;

  alignas(kApart) std::atomic<unsigned> waking_{0};
  std::mutex idle_mutex_;
  std::condition_variable became_idle_;
};

}  // namespace poolbench::detail::stealing
