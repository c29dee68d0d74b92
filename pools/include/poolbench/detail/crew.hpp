// The life of a pool's threads, from ThreadOptions to their end.
//
// A design keeps a Seat for each worker. One thread sits in it at a time. A thread that must go in
// the middle of a task, because the task called pthread_exit or is destroying the pool, hands the
// seat to a successor. The successor carries on as if it had just run that task, so to the design
// the worker never changed.
#pragma once

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <poolbench/detail/error_sink.hpp>
#include <poolbench/detail/thread.hpp>
#include <poolbench/thread_options.hpp>

namespace poolbench::detail {

class Crew;

struct Seat {
  unsigned number = 0;
  pthread_t thread{};  // May be joined once the worker has no task.
};

/// One thread's time in a seat. It lives on that thread's stack.
struct Shift {
  const Crew* crew;
  Seat* seat;
  bool owes_on_stop = false;
  std::shared_ptr<void> destroyed_pool{};  // Kept until the thread has left the design's code.
};

/// What a thread is doing for pools.
struct ThreadRole {
  Shift* shift = nullptr;
  const Crew* disposing = nullptr;  // The pool whose task it is destroying.
  const Crew* observing = nullptr;  // The pool whose lock it holds while it runs an observer.
};

/// Each binary may have its own copy of this. Use Crew::role, which always reads the same one.
inline ThreadRole& role_in_this_binary() noexcept {
  static constinit thread_local ThreadRole role;
  return role;
}

class Crew {
 public:
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// True where the calling thread is all that is left of the pool: in a forked child, and after a
  /// task has destroyed the pool. Its locks and queues must then be left alone.
  [[nodiscard]] bool orphaned() const noexcept { return orphaned_; }

  [[nodiscard]] std::optional<unsigned> worker_index() const noexcept {
    if (!on_worker() || orphaned_) return std::nullopt;
    return role().shift->seat->number;
  }

  [[nodiscard]] ErrorSink& errors() noexcept { return errors_; }

 protected:
  Crew(std::string name, ThreadOptions options)
      : name_(std::move(name)), options_(std::move(options)) {}
  virtual ~Crew() = default;

  /// Runs tasks until the worker is to end, or the pool is orphaned. If `resumed`, the seat's last
  /// thread left a task that has yet to be counted as finished.
  virtual void work(Seat& seat, bool resumed) = 0;

  /// Called after `on_stop`. Returning false takes the worker on again.
  virtual bool leave(Seat& /*seat*/) { return true; }

  [[nodiscard]] ThreadRole& role() const noexcept { return role_(); }

  [[nodiscard]] bool on_worker() const noexcept {
    const Shift* shift = role().shift;
    return shift != nullptr && shift->crew == this;
  }

  void orphan() noexcept { orphaned_ = true; }

  /// Throws std::system_error.
  void start_worker(Seat& seat) {
    const std::lock_guard lock(setup_mutex_);
    seat.thread = start_thread(Task([this, &seat] { live(seat, false); }), options_.stack_size,
                               options_.block_signals);
    ++setting_up_;
  }

  /// Starts a thread that runs no tasks. Throws std::system_error.
  template <class F>
  pthread_t start_helper(const char* title, F body) {
    Task named([this, title, body] {
      name_this_thread(name_, title);
      body();
    });
    return start_thread(std::move(named), 0, options_.block_signals);
  }

  /// Waits for the first workers to be set up, and throws what the first to fail threw. Later
  /// failures go to the exception handler.
  void await_setup() {
    std::unique_lock lock(setup_mutex_);
    if (options_.on_start || options_.nice || !options_.cpus.empty()) {
      all_set_up_.wait(lock, [this] { return setting_up_ == 0; });
    }
    constructing_ = false;
    if (setup_error_) std::rethrow_exception(std::exchange(setup_error_, nullptr));
  }

  /// Makes the calling worker an outside thread that nobody joins, and that keeps `pool` alive.
  void resign(std::shared_ptr<void> pool) noexcept {
    Shift& shift = *role().shift;
    shift.destroyed_pool = std::move(pool);
    hand_over(shift, std::nullopt);
    pthread_detach(pthread_self());
  }

 private:
  void live(Seat& seat, bool resumed) {
    Shift shift{this, &seat};
    ThreadRole& mine = role();
    mine.shift = &shift;
    name_this_thread(name_, std::to_string(seat.number));
    try {
      for (bool first = true;; first = false) {
        set_up(shift, first && !resumed);
        work(seat, first && resumed);
        if (orphaned_) break;
        wind_down(shift);
        if (leave(seat)) break;
      }
    } catch (...) {  // Only pthread_exit gets this far.
      if (!orphaned_) hand_over(shift, pthread_self());
      mine.shift = nullptr;
      throw;
    }
    mine.shift = nullptr;
  }

  void set_up(Shift& shift, bool counted) noexcept {
    const unsigned number = shift.seat->number;
    std::exception_ptr error;
    try {
      if (!options_.cpus.empty()) pin_this_thread(options_.cpus[number % options_.cpus.size()]);
      if (options_.nice) renice_this_thread(*options_.nice);
      if (options_.on_start) options_.on_start(number);
      shift.owes_on_stop = true;
    } catch (...) {
      error = std::current_exception();
    }
    std::unique_lock lock(setup_mutex_);
    if (constructing_) {
      if (!setup_error_) setup_error_ = error;
      error = nullptr;
    }
    if (counted && --setting_up_ == 0) all_set_up_.notify_one();
    lock.unlock();
    if (error) errors_.report(error);
  }

  void wind_down(Shift& shift) noexcept {
    if (!std::exchange(shift.owes_on_stop, false) || !options_.on_stop) return;
    try {
      options_.on_stop(shift.seat->number);
    } catch (...) {
      errors_.report(std::current_exception());
    }
  }

  // The seat's task stays unfinished until the successor has written its handle, so nobody joins
  // the old one. Queued tasks may depend on this seat, so giving up is no option.
  void hand_over(Shift& shift, std::optional<pthread_t> to_join) noexcept {
    wind_down(shift);
    role().shift = nullptr;
    const auto succeed = [this, &seat = *shift.seat, to_join] {
      if (to_join) pthread_join(*to_join, nullptr);
      seat.thread = pthread_self();
      live(seat, true);
    };
    while (true) {
      try {
        start_thread(Task(succeed), options_.stack_size, options_.block_signals);
        return;
      } catch (const std::exception&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
  }

  // Both are read for every task, so they stay clear of what is written for every task.
  bool orphaned_ = false;
  ThreadRole& (*const role_)() noexcept = role_in_this_binary;

  const std::string name_;
  const ThreadOptions options_;
  ErrorSink errors_;

  std::mutex setup_mutex_;
  std::condition_variable all_set_up_;
  unsigned setting_up_ = 0;
  bool constructing_ = true;
  std::exception_ptr setup_error_;
};

}  // namespace poolbench::detail
