// Fork-join on a worker. A parent never returns before its forks have finished, so they can live on
// its stack.
//
// That holds for pthread_exit too. A thread that is ending must not run the user's code, which
// might end it again, so it cancels the forks that it still has and waits for the stolen ones.
#pragma once

#include <algorithm>
#include <exception>
#include <future>
#include <memory>

#include <poolbench/detail/stealing/scheduler.hpp>

namespace poolbench::detail::stealing {

/// Counts unfinished forks for one waiter. The last count_down may let the waiter destroy it.
template <class Sync = RealSync>
class Latch {
 public:
  explicit Latch(std::uint32_t count) : word_(count * kOne) {}

  void add() noexcept { word_.fetch_add(kOne, relaxed); }
  [[nodiscard]] bool open() const noexcept { return word_.load(acquire) < kOne; }

  void count_down() noexcept {
    auto* const word = &word_;
    if (word->fetch_sub(kOne, release) == (kOne | kWaiting)) Sync::wake(word);  // Partner: open.
  }

  void wait_for(std::chrono::nanoseconds limit) noexcept {
    const std::uint32_t word = word_.fetch_or(kWaiting, relaxed) | kWaiting;
    if (word >= kOne) Sync::wait(word_, word, limit);
  }

 private:
  static constexpr std::uint32_t kWaiting = 1;
  static constexpr std::uint32_t kOne = 2;

  typename Sync::template Atomic<std::uint32_t> word_;
};

/// The latch ends a waiter's nap at once; this limit is for forks that appear meanwhile.
inline constexpr std::chrono::milliseconds kLongestNap(2);

/// Runs or cancels `function`, and then calls `done` with its error, if any, even if it ends the
/// thread.
template <class Function, class Done>
void attempt(Function& function, ForkAction action, Done done) {
  const auto broken = [] {
    return std::make_exception_ptr(std::future_error(std::future_errc::broken_promise));
  };
  if (action == ForkAction::cancel) return done(broken());
  std::exception_ptr error;
  try {
    function();
  } catch (...) {
    error = std::current_exception();
    if (!error) {
      done(broken());
      throw;
    }
  }
  done(std::move(error));
}

template <class Sync>
bool execute_own_fork(Worker<Sync>& me, ForkAction action) {
  typename Worker<Sync>::ForkSlot own;
  if (me.forks.surely_empty() || !me.forks.pop(own)) return false;
  own.get()->execute(*own.get(), action);
  return true;
}

/// Stands in for help_until on a thread that is ending.
template <class Sync>
[[gnu::cold]] void cancel_until(Worker<Sync>& me, Latch<Sync>& latch) noexcept {
  while (!latch.open()) {
    if (!execute_own_fork(me, ForkAction::cancel)) latch.wait_for(kLongestNap);
  }
}

/// Runs forks until the latch opens: the worker's own, and then those of others.
template <class Sync>
[[gnu::noinline]] void help_until(Scheduler<Sync>& scheduler, Worker<Sync>& me,
                                  Latch<Sync>& latch) try {
  // Each stolen fork runs on top of this frame, so the stack needs a limit to their nesting.
  constexpr unsigned kDeepestHelp = 16;
  constexpr std::chrono::microseconds kSpin(50);
  PaceClock::time_point idle_since{};
  while (!latch.open()) {
    if (execute_own_fork(me, ForkAction::run)) {
      idle_since = {};
    } else if (Work<Sync> work; me.helping < kDeepestHelp && scheduler.steal(me, work, true)) {
      ++me.helping;
      work.fork->execute(*work.fork, ForkAction::run);
      --me.helping;
      idle_since = {};
    } else if (idle_since == PaceClock::time_point()) {
      idle_since = Sync::now();
    } else if (const auto idle = Sync::now() - idle_since; idle < kSpin) {
      Sync::yield();
    } else {
      latch.wait_for(std::min<std::chrono::nanoseconds>(idle, kLongestNap));
    }
  }
} catch (...) {
  cancel_until(me, latch);
  throw;
}

template <class Function, class Sync>
struct JoinFork : Fork {
  explicit JoinFork(Function& callable) : Fork{run_elsewhere}, function(callable) {}
  ~JoinFork() {}  // NOLINT(modernize-use-equals-default)

  static void run_elsewhere(Fork& fork, ForkAction action) {
    auto& self = static_cast<JoinFork&>(fork);
    attempt(self.function, action, [&](std::exception_ptr thrown) {
      std::construct_at(&self.error, std::move(thrown));
      self.latch.count_down();
    });
  }

  /// Waits for run_elsewhere, and throws `earlier` or else what the function threw. `newest` is
  /// another fork that the parent has taken from its deque, or null.
  [[gnu::noinline]] void finish(Scheduler<Sync>& scheduler, Worker<Sync>& me, Fork* newest,
                                const std::exception_ptr& earlier = {}) {
    try {
      if (newest != nullptr) newest->execute(*newest, ForkAction::run);
      help_until(scheduler, me, latch);
    } catch (...) {
      cancel(me);
      throw;
    }
    const std::exception_ptr own = std::exchange(error, nullptr);
    if (earlier || own) std::rethrow_exception(earlier ? earlier : own);
  }

  /// For the handler of what the other half threw. The fork runs only after that handler, because
  /// the C++ runtime cannot catch a pthread_exit while it holds an exception.
  [[gnu::cold, gnu::noinline]] void keep_exception(Worker<Sync>& me) {
    std::construct_at(&other_error, std::current_exception());
    if (other_error) return;
    cancel(me);
    throw;
  }

  [[gnu::cold, gnu::noinline]] void finish_and_rethrow(Scheduler<Sync>& scheduler,
                                                       Worker<Sync>& me) {
    finish(scheduler, me, nullptr, std::exchange(other_error, nullptr));
  }

  void cancel(Worker<Sync>& me) noexcept {
    cancel_until(me, latch);
    error = nullptr;
  }

  Function& function;
  Latch<Sync> latch{1};
  // Most forks never make these, and the others leave them null.
  union {
    std::exception_ptr error;
  };
  union {
    std::exception_ptr other_error;
  };
};

template <class First, class Second>
[[gnu::noinline]] void join_serially(First& first, Second& second) {
  std::exception_ptr error;
  const auto keep_first = [&](std::exception_ptr thrown) {
    if (!error) error = std::move(thrown);
  };
  attempt(first, ForkAction::run, keep_first);
  attempt(second, ForkAction::run, keep_first);
  if (error) std::rethrow_exception(error);
}

/// Runs both, whatever either throws. If both throw, the first one's exception is passed on.
template <class Sync, class First, class Second>
[[gnu::always_inline]] inline void join(Scheduler<Sync>& scheduler, Worker<Sync>& me, First& first,
                                        Second& second) {
  if (!me.forks.has_room()) [[unlikely]] {
    return join_serially(first, second);
  }
  JoinFork<Second, Sync> fork(second);
  scheduler.put_fork(me, fork);
  bool threw = false;
  try {
    first();
  } catch (...) {
    fork.keep_exception(me);
    threw = true;
  }
  if (threw) return fork.finish_and_rethrow(scheduler, me);
  auto* const newest = me.forks.pop_in_place();
  if (newest != nullptr && newest->get() == &fork) [[likely]] {
    second();
    return;
  }
  // It was stolen, or a task group left another fork on top of it.
  fork.finish(scheduler, me, newest != nullptr ? newest->get() : nullptr);
}

}  // namespace poolbench::detail::stealing
