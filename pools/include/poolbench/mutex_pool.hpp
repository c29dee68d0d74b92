// One queue, one mutex, and one condition variable on which every idle worker sleeps.
//
// A task costs two turns of the lock: one to post it, and one in which a worker both reports its
// last task and takes this one. A post signals only if some sleeper has not been signalled yet.
#pragma once

#include <condition_variable>
#include <string>
#include <thread>
#include <vector>

#include <poolbench/default_workers.hpp>
#include <poolbench/detail/locked_pool.hpp>
#include <poolbench/detail/task_queue.hpp>

namespace poolbench {

struct MutexOptions {
  unsigned workers = default_workers();
  std::string name = "mutex";  ///< Threads are called name-0, name-1, ...

  /// Throws std::invalid_argument if no pool can be made of these options.
  void validate() const { detail::checked_size("workers", workers); }
};

class MutexPool : public detail::LockedPool<MutexPool, detail::PriorityTaskQueue> {
 public:
  MutexPool() : MutexPool(MutexOptions{}) {}
  explicit MutexPool(unsigned workers) : MutexPool(MutexOptions{.workers = workers}) {}

  explicit MutexPool(const MutexOptions& options) {
    options.validate();
    launch([&] {
      for (unsigned number = 0; number < options.workers; ++number) {
        threads_.emplace_back([this, name = options.name, number] {
          enter_worker(name, number);
          work();
        });
        ++alive_;
      }
    });
  }

  ~MutexPool() { shutdown_for_good(); }

  /// Like `post`, whose priority is 0. Higher priorities start first, and equal ones in order.
  template <detail::Postable F>
  void post_with_priority(int priority, F&& f) {
    detail::Task task(std::forward<F>(f));
    settle(enqueue(task, priority), task);
  }

  /// Like `submit`, with a priority.
  template <class F, class... Args>
  [[nodiscard]] std::future<detail::SubmitResult<F, Args...>> submit_with_priority(int priority,
                                                                                   F&& f,
                                                                                   Args&&... args) {
    auto [task, future] = detail::package(std::forward<F>(f), std::forward<Args>(args)...);
    settle(enqueue(task, priority), task);
    return std::move(future);
  }

  [[nodiscard]] PoolStats stats() const {
    const Lock lock = acquire();
    return snapshot(alive_, busy_);
  }

 private:
  friend PoolInterface;
  friend LockedPool;

  detail::Admission admit(detail::Task& task, detail::WhenFull) { return enqueue(task, 0); }

  detail::Admission enqueue(detail::Task& task, int priority) {
    Lock lock = acquire();
    if (!accepting()) return detail::Admission::stopped;
    queue().push(task, priority);
    count_accepted();
    if (sleepers_ > signals_) {
      ++signals_;
      unlock_and_notify(lock, wake_);
    }
    return detail::Admission::accepted;
  }

  void work() {
    detail::Task task;
    Lock lock = acquire();
    while (!stopped()) {
      if (queue().empty()) {
        sleep(lock);
        continue;
      }
      queue().pop(task);
      ++busy_;
      run_unlocked(task, lock);
      --busy_;
    }
    --alive_;
  }

  void sleep(Lock& lock) {
    ++sleepers_;
    wake_.wait(lock, [this] { return signals_ > 0 || stopped(); });
    --sleepers_;
    if (signals_ > 0) --signals_;
  }

  void phase_changed() {
    if (stopped()) wake_.notify_all();
  }

  void join_threads() {
    Lock lock = acquire();
    stop_when_idle(lock);
    lock.unlock();
    for (std::thread& thread : threads_) thread.join();
  }

  unsigned alive_ = 0;
  unsigned busy_ = 0;
  unsigned sleepers_ = 0;
  unsigned signals_ = 0;  // Sent to sleepers that have not woken yet; at most `sleepers_`.
  std::condition_variable wake_;
  std::vector<std::thread> threads_;
};

}  // namespace poolbench
