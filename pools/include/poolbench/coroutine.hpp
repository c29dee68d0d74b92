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
class Offer {
 public:
  enum class Outcome {
    taken,  ///< The waiter gets one call from some thread, and may be gone already.
    run_by_poster,
    dropped,
  };

  /// Throws what `pool.post` throws, and the waiter then stays with the poster too.
  template <class Pool, class Waiter>
  static Outcome make(Pool& pool, Waiter& waiter) {
    Offer offer(&waiter);
    try {
      pool.post(Ticket<Waiter>(waiter, offer));
    } catch (...) {
      // An on_rejected that keeps the task and then throws has still taken it.
      if (offer.outcome_ != Outcome::taken) throw;
    }
    return offer.outcome_;
  }

  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;

 private:
  template <class Waiter>
  class Ticket {
   public:
    Ticket(Waiter& waiter, const Offer& offer) noexcept : waiter_(&waiter), offer_(&offer) {}
    Ticket(Ticket&& other) noexcept
        : waiter_(std::exchange(other.waiter_, nullptr)), offer_(other.offer_) {}
    ~Ticket() {
      if (Waiter* waiter = redeem(Outcome::dropped)) waiter->drop();
    }

    void operator()() {
      if (Waiter* waiter = redeem(Outcome::run_by_poster)) waiter->run();
    }

   private:
    // A later offer may have the address of this ticket's own, but not its waiter as well.
    Waiter* redeem(Outcome if_still_posting) noexcept {
      Waiter* waiter = std::exchange(waiter_, nullptr);
      if (waiter == nullptr || current_ != offer_ || current_->waiter_ != waiter) return waiter;
      current_->outcome_ = if_still_posting;
      return nullptr;
    }

    Waiter* waiter_;
    const Offer* offer_;  // Only compared: it may have ended.
  };

  explicit Offer(const void* waiter) noexcept : waiter_(waiter) { current_ = this; }
  ~Offer() { current_ = outer_; }

  static inline constinit thread_local Offer* current_ = nullptr;

  const void* const waiter_;
  Offer* const outer_ = current_;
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
    const Offer::Outcome outcome = Offer::make(*pool_, *this);
    if (outcome == Offer::Outcome::taken) return true;
    dropped_ = outcome == Offer::Outcome::dropped;
    return false;
  }

  void await_resume() const {
    if (dropped_) throw PoolStopped();
  }

 private:
  friend Offer;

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
