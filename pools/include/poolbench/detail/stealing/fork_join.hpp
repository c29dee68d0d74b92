// Fork-join on a worker. A parent never returns before its forks have finished, so they can live on
// its stack.
#pragma once

#include <exception>
#include <memory>
#include <thread>

#include <poolbench/detail/stealing/scheduler.hpp>

namespace poolbench::detail::stealing {

/// Counts unfinished forks for one waiter. The last count_down may let the waiter destroy it.
class Latch {
 public:
  explicit Latch(std::uint32_t count) : word_(count * kOne) {}

  void add() noexcept { word_.fetch_add(kOne, relaxed); }
  [[nodiscard]] bool open() const noexcept { return word_.load(acquire) < kOne; }

  void count_down() noexcept {
    auto* const word = &word_;
    if (word->fetch_sub(kOne, release) == (kOne | kWaiting))
      RealSync::wake(word);  // Partner: open.
  }

  void wait_for(std::chrono::nanoseconds limit) noexcept {
    const std::uint32_t word = word_.fetch_or(kWaiting, relaxed) | kWaiting;
    if (word >= kOne) RealSync::wait(word_, word, limit);
  }

 private:
  static constexpr std::uint32_t kWaiting = 1;
  static constexpr std::uint32_t kOne = 2;

  std::atomic<std::uint32_t> word_;
};

/// Runs forks until the latch opens: the worker's own, and then those of others.
[[gnu::noinline]] inline void help_until(Scheduler& scheduler, Worker& me, Latch& latch) noexcept {
  // Each stolen fork runs on top of this frame, so the stack needs a limit to their nesting.
  constexpr unsigned kDeepestHelp = 16;
  constexpr std::chrono::microseconds kSpin(50);
  constexpr std::chrono::milliseconds kLongestNap(2);
  PaceClock::time_point idle_since{};
  while (!latch.open()) {
    Work work;
    if (ForkSlot own; !me.forks.surely_empty() && me.forks.pop(own)) {
      own.item->execute(*own.item);
      idle_since = {};
    } else if (me.helping < kDeepestHelp && scheduler.steal(me, work, true)) {
      ++me.helping;
      work.fork->execute(*work.fork);
      --me.helping;
      idle_since = {};
    } else if (idle_since == PaceClock::time_point()) {
      idle_since = PaceClock::now();
    } else if (const auto idle = PaceClock::now() - idle_since; idle < kSpin) {
      std::this_thread::yield();
    } else {
      // The latch ends the nap at once; the limit is for forks that appear meanwhile.
      latch.wait_for(std::min<std::chrono::nanoseconds>(idle, kLongestNap));
    }
  }
}

template <class Function>
struct JoinFork : Fork {
  explicit JoinFork(Function& callable) : Fork{run_elsewhere}, function(callable) {}
  ~JoinFork() {}  // NOLINT(modernize-use-equals-default)

  static void run_elsewhere(Fork& fork) noexcept {
    auto& self = static_cast<JoinFork&>(fork);
    std::construct_at(&self.error);
    try {
      self.function();
    } catch (...) {
      self.error = std::current_exception();
    }
    self.latch.count_down();
  }

  /// Waits for run_elsewhere, and returns what the function threw.
  [[gnu::noinline]] std::exception_ptr await(Scheduler& scheduler, Worker& me) noexcept {
    help_until(scheduler, me, latch);
    return std::exchange(error, nullptr);
  }

  Function& function;
  Latch latch{1};
  // Made only by run_elsewhere, which most forks never reach.
  union {
    std::exception_ptr error;
  };
};

template <class First, class Second>
[[gnu::noinline]] void join_serially(First& first, Second& second) {
  std::exception_ptr error;
  try {
    first();
  } catch (...) {
    error = std::current_exception();
  }
  try {
    second();
  } catch (...) {
    if (!error) throw;
  }
  if (error) std::rethrow_exception(error);
}

/// Runs both, whatever either throws. If both throw, the first one's exception is passed on.
template <class First, class Second>
[[gnu::always_inline]] inline void join(Scheduler& scheduler, Worker& me, First& first,
                                        Second& second) {
  if (!me.forks.has_room()) [[unlikely]] {
    return join_serially(first, second);
  }
  JoinFork<Second> fork(second);
  scheduler.put_fork(me, fork);
  try {
    first();
  } catch (...) {
    fork.await(scheduler, me);
    throw;
  }
  const ForkSlot* newest = me.forks.pop_in_place();
  if (newest != nullptr && newest->item == &fork) [[likely]] {
    second();
    return;
  }
  // It was stolen, or a task group left another fork on top of it.
  if (newest != nullptr) newest->item->execute(*newest->item);
  if (const auto error = fork.await(scheduler, me)) std::rethrow_exception(error);
}

}  // namespace poolbench::detail::stealing
