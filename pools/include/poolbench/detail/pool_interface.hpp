// The interface of all five pools, written once.
//
// A design derives from PoolInterface<Design>, befriends it, calls shutdown() in its destructor,
// and supplies `stats()` and these private steps:
//
//   Admission admit(Task&, WhenFull)  Takes the task, or leaves it untouched and says why. After
//                                     close() it takes tasks only from its workers, and after
//                                     abandon() from nobody.
//   void await_idle()                 Returns once nothing is queued or running.
//   void close()                      Refuses outside work from now on. May be repeated.
//   void abandon()                    Refuses all work, and passes what has not started to
//                                     discard(). May be repeated.
//   void join_threads()               Waits for the remaining work and ends every thread. Called
//                                     once, after close() or abandon().
//
// Its workers call enter_worker() first, and run() for each task. run() and discard() execute the
// user's code, so no lock may be held around them.
#pragma once

#include <pthread.h>

#include <atomic>
#include <concepts>
#include <cstdio>
#include <future>
#include <mutex>
#include <string>
#include <tuple>

#include <poolbench/detail/task.hpp>
#include <poolbench/pool_types.hpp>

namespace poolbench::detail {

enum class Admission { accepted, stopped, full };

/// What a bounded pool does without room: `post` follows its policy, `try_post` only reports.
enum class WhenFull { apply_policy, refuse };

/// The pool that this thread works for.
inline constinit thread_local const void* this_thread_pool = nullptr;

/// The pool whose task this thread is destroying.
inline constinit thread_local const void* this_thread_disposing = nullptr;

/// Names the calling thread "prefix-role" for top and gdb. Linux keeps 15 bytes; the role survives.
inline void name_this_thread(const std::string& prefix, const std::string& role) {
  constexpr std::size_t kLongestName = 15;
  const std::string suffix = ("-" + role).substr(0, kLongestName);
  const std::string name = prefix.substr(0, kLongestName - suffix.size()) + suffix;
  pthread_setname_np(pthread_self(), name.c_str());
}

/// Throws std::invalid_argument unless `least <= count <= kMaxWorkers`.
inline unsigned checked_size(const char* option, unsigned count, unsigned least = 1) {
  if (count < least || count > kMaxWorkers) {
    throw std::invalid_argument(std::string(option) + " must be between " + std::to_string(least) +
                                " and " + std::to_string(kMaxWorkers) + ", not " +
                                std::to_string(count));
  }
  return count;
}

template <class F>
concept Postable = std::invocable<std::decay_t<F>&>;

template <class F, class... Args>
using SubmitResult = std::invoke_result_t<std::decay_t<F>, std::decay_t<Args>...>;

/// A task that calls `f(args...)`, and the future of that call.
template <class F, class... Args>
std::pair<Task, std::future<SubmitResult<F, Args...>>> package(F&& f, Args&&... args) {
  using Result = SubmitResult<F, Args...>;
  // Unlike std::packaged_task, this keeps the captures out of the future's shared state, so they
  // die with the task however long the future lives.
  std::promise<Result> promise;
  std::future<Result> future = promise.get_future();
  Task task([promise = std::move(promise), call = std::forward<F>(f),
             bound = std::tuple<std::decay_t<Args>...>(std::forward<Args>(args)...)]() mutable {
    try {
      if constexpr (std::is_void_v<Result>) {
        std::apply(std::move(call), std::move(bound));
        promise.set_value();
      } else {
        promise.set_value(std::apply(std::move(call), std::move(bound)));
      }
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
  });
  return {std::move(task), std::move(future)};
}

template <class Design>
class PoolInterface {
 public:
  PoolInterface(const PoolInterface&) = delete;
  PoolInterface& operator=(const PoolInterface&) = delete;

  /// Runs `f()` on a worker. Throws PoolStopped or TaskRejected if the pool does not take it.
  template <Postable F>
  void post(F&& f) {
    Task task(std::forward<F>(f));
    settle(design().admit(task, WhenFull::apply_policy), task);
  }

  /// Like `post`, but never waits for room, and returns false where the pool does not take `f`.
  template <Postable F>
  [[nodiscard]] bool try_post(F&& f) {
    Task task(std::forward<F>(f));
    const Admission admission = design().admit(task, WhenFull::refuse);
    return admission == Admission::accepted || absorb_refusal(admission, task);
  }

  /// Runs `f(args...)` on a worker. The future holds its result or its exception; if the task is
  /// dropped, it holds std::future_error with the code broken_promise.
  template <class F, class... Args>
  [[nodiscard]] std::future<SubmitResult<F, Args...>> submit(F&& f, Args&&... args) {
    auto [task, future] = package(std::forward<F>(f), std::forward<Args>(args)...);
    settle(design().admit(task, WhenFull::apply_policy), task);
    return std::move(future);
  }

  /// Returns once no task is queued or running. The pool stays usable.
  void wait_idle() {
    forbid_inside_task("wait_idle");
    design().await_idle();
  }

  /// Refuses outside work, finishes the queue and whatever it posts, and ends the threads.
  void shutdown() {
    forbid_inside_task("shutdown");
    design().close();
    join_once();
  }

  /// Drops the tasks that have not started, waits for the running ones, and ends the threads.
  /// Returns how many tasks were dropped; concurrent calls share that count between them.
  std::size_t shutdown_now() {
    forbid_inside_task("shutdown_now");
    design().abandon();
    join_once();
    return discarded_.exchange(0);
  }

  /// Sets where exceptions from posted tasks go. Without a handler they are printed to stderr.
  void set_exception_handler(ExceptionHandler handler) {
    auto shared = handler ? std::make_shared<ExceptionHandler>(std::move(handler)) : nullptr;
    const std::lock_guard lock(handler_mutex_);
    handler_.swap(shared);
  }

 protected:
  PoolInterface() = default;
  ~PoolInterface() = default;

  void enter_worker(const std::string& pool_name, unsigned number) const {
    this_thread_pool = this;
    name_this_thread(pool_name, std::to_string(number));
  }

  [[nodiscard]] bool on_worker() const noexcept { return this_thread_pool == this; }

  /// Runs a task and destroys its captures.
  void run(Task& task) noexcept {
    try {
      task();
    } catch (...) {
      report(std::current_exception());
    }
    dispose(task);
  }

  /// Drops a task that was accepted, and counts it for shutdown_now.
  void discard(Task& task) noexcept {
    discarded_.fetch_add(1);
    dispose(task);
  }

  /// Turns the answer of `admit` into the behaviour of `post`.
  void settle(Admission admission, Task& task) {
    if (admission != Admission::accepted) [[unlikely]] {
      throw_unless_absorbed(admission, task);
    }
  }

  void count_rejection() noexcept { rejected_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t rejections() const noexcept {
    return rejected_.load(std::memory_order_relaxed);
  }

  /// Hands an exception from the user's code to the handler.
  void report(const std::exception_ptr& error) noexcept {
    try {
      std::unique_lock lock(handler_mutex_);
      const std::shared_ptr<ExceptionHandler> handler = handler_;
      lock.unlock();
      if (!handler) std::rethrow_exception(error);
      (*handler)(error);
    } catch (const std::exception& unhandled) {
      std::fprintf(stderr, "poolbench: a task threw: %s\n", unhandled.what());
    } catch (...) {
      std::fputs("poolbench: a task threw something other than a std::exception\n", stderr);
    }
  }

 private:
  Design& design() noexcept { return static_cast<Design&>(*this); }

  void dispose(Task& task) noexcept {
    if (!task.has_destructor()) [[likely]] {
      task.reset();
      return;
    }
    const void* outer = std::exchange(this_thread_disposing, this);
    task.reset();
    this_thread_disposing = outer;
  }

  // A destructor cannot take an exception, so what it posts to a stopped pool is discarded.
  bool absorb_refusal(Admission admission, Task& task) noexcept {
    if (admission == Admission::stopped && this_thread_disposing == this) {
      discard(task);
      return true;
    }
    count_rejection();
    return false;
  }

  [[gnu::cold, gnu::noinline]] void throw_unless_absorbed(Admission admission, Task& task) {
    if (absorb_refusal(admission, task)) return;
    if (admission == Admission::stopped) throw PoolStopped();
    throw TaskRejected();
  }

  void forbid_inside_task(const char* call) const {
    if (on_worker() || this_thread_disposing == this) {
      throw WouldDeadlock(std::string(call) + " would wait for the task that called it");
    }
  }

  void join_once() {
    const std::lock_guard lock(join_mutex_);
    if (!std::exchange(joined_, true)) design().join_threads();
  }

  std::atomic<std::uint64_t> rejected_{0};
  std::atomic<std::size_t> discarded_{0};
  std::mutex handler_mutex_;
  std::shared_ptr<ExceptionHandler> handler_;
  std::mutex join_mutex_;
  bool joined_ = false;
};

}  // namespace poolbench::detail
