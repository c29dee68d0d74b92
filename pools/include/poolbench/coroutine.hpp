// `co_await poolbench::schedule(pool)` moves a coroutine to one of the pool's workers.
//
// The coroutine must go on exactly once, whatever becomes of the task that stands for it. So that
// task is a Ticket, which notices being destroyed as well as being run.
#pragma once

#include <coroutine>
#include <utility>

#include <poolbench/pool_types.hpp>

namespace poolbench {
namespace detail {

/// One post on behalf of a waiter: an object with `run()`, and `drop()` for when it never will.
///
/// A pool that is full or stopped may run or destroy a task before `post` returns. The waiter is
/// then not called, and stays with the poster, so a retry never nests inside the attempt before it.
class PostAttempt {
 public:
  enum class Outcome {
    taken,  ///< The waiter gets one call from some thread, and may be gone already.
    run_by_poster,
    dropped,
  };

  /// Throws what `pool.post` throws, and the waiter then stays with the poster too.
  template <class Pool, class Waiter>
  static Outcome make(Pool& pool, Waiter& waiter) {
    PostAttempt attempt(&waiter);
    try {
      pool.post(Ticket<Waiter>(waiter, attempt));
    } catch (...) {
      // An on_rejected that keeps the task and then throws has still taken it.
      if (attempt.outcome_ != Outcome::taken) throw;
    }
    return attempt.outcome_;
  }

  PostAttempt(const PostAttempt&) = delete;
  PostAttempt& operator=(const PostAttempt&) = delete;

 private:
  template <class Waiter>
  class Ticket {
   public:
    Ticket(Waiter& waiter, const PostAttempt& attempt) noexcept
        : waiter_(&waiter), attempt_(&attempt) {}
    Ticket(Ticket&& other) noexcept
        : waiter_(std::exchange(other.waiter_, nullptr)), attempt_(other.attempt_) {}
    ~Ticket() {
      if (Waiter* waiter = redeem(Outcome::dropped)) waiter->drop();
    }

    void operator()() {
      if (Waiter* waiter = redeem(Outcome::run_by_poster)) waiter->run();
    }

   private:
    // A later attempt may have the address of this ticket's own, but not its waiter as well.
    Waiter* redeem(Outcome if_still_posting) noexcept {
      Waiter* waiter = std::exchange(waiter_, nullptr);
      if (waiter == nullptr || current_ != attempt_ || current_->waiter_ != waiter) return waiter;
      current_->outcome_ = if_still_posting;
      return nullptr;
    }

    Waiter* waiter_;
    const PostAttempt* attempt_;  // Only compared: it may have ended.
  };

  explicit PostAttempt(const void* waiter) noexcept : waiter_(waiter) { current_ = this; }
  ~PostAttempt() { current_ = outer_; }

  static inline constinit thread_local PostAttempt* current_ = nullptr;

  const void* const waiter_;
  PostAttempt* const outer_ = current_;
  Outcome outcome_ = Outcome::taken;
};

template <class Pool>
class ScheduleAwaiter {
 public:
  explicit ScheduleAwaiter(Pool& pool) noexcept : pool_(&pool) {}

  [[nodiscard]] bool await_ready() const noexcept { return false; }

  // Not inlined: once a worker has the ticket, nothing of the post may live in the frame.
  [[gnu::noinline]] bool await_suspend(std::coroutine_handle<> coroutine) {
    coroutine_ = coroutine;
    const PostAttempt::Outcome outcome = PostAttempt::make(*pool_, *this);
    if (outcome == PostAttempt::Outcome::taken) return true;
    dropped_ = outcome == PostAttempt::Outcome::dropped;
    return false;
  }

  void await_resume() const {
    if (dropped_) throw PoolStopped();
  }

 private:
  friend PostAttempt;

  void run() { coroutine_.resume(); }
  void drop() {
    dropped_ = true;
    coroutine_.resume();
  }

  Pool* pool_;
  std::coroutine_handle<> coroutine_;
  bool dropped_ = false;
};

}  // namespace detail

/// Awaiting the result posts the rest of the coroutine to `pool`, and allocates nothing. The
/// `co_await` throws what `post` would throw, or PoolStopped if the pool drops the task.
template <class Pool>
[[nodiscard]] detail::ScheduleAwaiter<Pool> schedule(Pool& pool) noexcept {
  return detail::ScheduleAwaiter<Pool>(pool);
}

}  // namespace poolbench
