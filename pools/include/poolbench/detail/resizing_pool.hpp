// The workers of the three pools that change size. Each sleeps on a signal of its own, is handed
// one task at a time, and is on exactly one of four lists:
//
//   vacant --hire--> idle --assign--> busy
//      ^              | ^--make_idle---'
//      '-- leaving <--' dismiss
//
// The design supplies `work(Worker&, Lock&)`, the life of one worker, which begins idle and
// returns once it has been dismissed. Everything here needs the lock, unless it takes it.
//
// A Worker record lasts as long as the pool and serves one thread after another, so it is safe to
// signal after unlocking. A thread that leaves joins the one that left before it: at most one
// finished thread is ever unjoined, and shutdown joins that.
//
// Every design keeps one invariant: while a task is queued, the pool has a worker. A thread that
// fails to start can thus slow a task down, but never strand it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <poolbench/detail/locked_pool.hpp>
#include <poolbench/detail/task_queue.hpp>

namespace poolbench::detail {

/// Throws std::invalid_argument unless `low <= high`.
inline void check_order(const char* low_name, unsigned low, const char* high_name, unsigned high) {
  if (low > high) {
    throw std::invalid_argument(std::string(low_name) + " (" + std::to_string(low) +
                                ") must not exceed " + high_name + " (" + std::to_string(high) +
                                ")");
  }
}

/// The upper limit keeps `now + duration` from overflowing.
inline void check_duration(const char* option, std::chrono::nanoseconds duration) {
  if (duration <= duration.zero() || duration > std::chrono::years(1)) {
    throw std::invalid_argument(std::string(option) + " must be above zero and at most a year");
  }
}

template <class Design>
class ResizingPool : public LockedPool<Design, TaskQueue> {
 public:
  [[nodiscard]] PoolStats stats() const {
    const Lock lock = this->acquire();
    return this->snapshot(threads(), busy());
  }

 protected:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

  struct Worker {
    Task task;  // Only this worker's thread touches it while the worker is busy.
    std::uint64_t task_number = 0;  // For designs that report on their tasks.
    bool dismissed = false;
    unsigned number = 0;
    std::condition_variable signal;
    std::thread thread;
    typename std::list<Worker>::iterator place;
  };

  explicit ResizingPool(std::string name) : name_(std::move(name)) {}
  ~ResizingPool() = default;

  [[nodiscard]] unsigned idle() const noexcept { return static_cast<unsigned>(idle_.size()); }
  [[nodiscard]] unsigned busy() const noexcept { return static_cast<unsigned>(busy_.size()); }
  [[nodiscard]] unsigned threads() const noexcept { return idle() + busy(); }

  /// Starts an idle worker, or throws and changes nothing.
  void hire() {
    if (vacant_.empty()) {
      Worker& added = vacant_.emplace_back();
      added.place = vacant_.begin();
      added.number = threads() + static_cast<unsigned>(leaving_.size());
    }
    Worker& worker = vacant_.front();
    worker.dismissed = false;
    worker.thread = std::thread([this, &worker] { live(worker); });
    idle_.splice(idle_.begin(), vacant_, worker.place);
  }

  /// For growth, which is optional: the workers that exist can do the work.
  bool try_hire() noexcept {
    try {
      hire();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  /// Gives a pool without workers its first. If it cannot, `post` throws and `try_post` fails.
  bool hire_first(WhenFull when_full) {
    if (when_full == WhenFull::refuse) return try_hire();
    hire();
    return true;
  }

  /// Marks as busy the worker that became idle last: its cache is the warmest, and the others get
  /// the chance to retire. The caller gives it a task and signals it.
  Worker& assign() noexcept {
    busy_.splice(busy_.begin(), idle_, idle_.begin());
    return busy_.front();
  }

  void make_idle(Worker& worker) noexcept { idle_.splice(idle_.begin(), busy_, worker.place); }

  /// Tells an idle worker to end its thread. It stops counting at once, and gets no more tasks.
  void dismiss(Worker& worker) noexcept {
    worker.dismissed = true;
    leaving_.splice(leaving_.begin(), idle_, worker.place);
    worker.signal.notify_one();
  }

  void dismiss_longest_idle() noexcept { dismiss(idle_.back()); }

  /// Sleeps until the worker has a task (true) or is dismissed (false).
  static bool await_task(Worker& self, Lock& lock) {
    self.signal.wait(lock, [&] { return self.task || self.dismissed; });
    return !self.dismissed;
  }

  /// Starts a thread that runs no tasks. `body(lock)` must return once the pool has stopped.
  template <class F>
  void start_service(const char* role, F body) {
    services_.emplace_back([this, role, body] {
      name_this_thread(name_, role);
      Lock lock = this->acquire();
      body(lock);
    });
  }

  /// Calls `step()` once a period until the pool stops. Periods that were missed are skipped.
  template <class F>
  void every(std::chrono::nanoseconds period, Lock& lock, F step) {
    Clock::time_point due = Clock::now() + period;
    while (!stopping_.wait_until(lock, due, [this] { return this->stopped(); })) {
      step();
      due += period * ((Clock::now() - due) / period + 1);
    }
  }

  void join_threads() {
    Lock lock = this->acquire();
    this->stop_when_idle(lock);
    stopping_.notify_all();
    while (idle() > 0) dismiss_longest_idle();
    all_left_.wait(lock, [this] { return leaving_.empty(); });
    lock.unlock();
    if (last_to_leave_.joinable()) last_to_leave_.join();
    for (std::thread& service : services_) service.join();
  }

 private:
  void live(Worker& self) {
    this->enter_worker(name_, self.number);
    Lock lock = this->acquire();
    static_cast<Design&>(*this).work(self, lock);
    std::thread previous = std::exchange(last_to_leave_, std::move(self.thread));
    vacant_.splice(vacant_.begin(), leaving_, self.place);
    if (leaving_.empty()) all_left_.notify_all();
    lock.unlock();
    if (previous.joinable()) previous.join();
  }

  const std::string name_;
  std::list<Worker> idle_;  // The most recently busy first.
  std::list<Worker> busy_;
  std::list<Worker> leaving_;
  std::list<Worker> vacant_;
  std::thread last_to_leave_;
  std::vector<std::thread> services_;
  std::condition_variable stopping_;
  std::condition_variable all_left_;
};

}  // namespace poolbench::detail
