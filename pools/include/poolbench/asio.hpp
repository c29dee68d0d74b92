// `poolbench::asio_executor(pool)` lets Boost.Asio run its handlers on a pool.
//
// Asio cannot recover from a refused handler: a strand would stay locked for good, and strands and
// coroutines post from destructors. So a full pool delays a handler whatever its policy, and a
// stopped pool destroys it in silence, as Asio's own contexts do when they shut down.
#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <list>
#include <memory>
#include <thread>
#include <type_traits>
#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>

#include <poolbench/coroutine.hpp>

namespace poolbench {
namespace detail {

/// Where Asio keeps the state of strands, timers and sockets. It is never destroyed, because a
/// static pool may still be running handlers while the program exits.
inline boost::asio::execution_context& asio_context() {
  static auto* const context = new boost::asio::execution_context;
  return *context;
}

/// A function that Asio has asked a pool to run. It is the waiter of a PostAttempt.
template <class Pool>
class AsioJob {
 public:
  using Owner = std::unique_ptr<AsioJob>;

  template <class F>
  static void start(Pool& pool, F&& function) {
    Owner job = std::make_unique<Holding<std::decay_t<F>>>(pool, std::forward<F>(function));
    try {
      place(job);
    } catch (...) {
      const Backlog absorbs_posts_of_the_destructor(pool);
      job.reset();
      throw;
    }
  }

  virtual ~AsioJob() = default;

 private:
  friend PostAttempt;

  template <class Function>
  struct Holding;

  // What a handler posts to its own full pool. Its worker cannot wait for room, so it keeps them.
  struct Backlog {
    explicit Backlog(const Pool& owner) noexcept : pool(&owner) { backlog_ = this; }
    Backlog(const Backlog&) = delete;
    ~Backlog() {
      while (!jobs.empty()) next().reset();
      backlog_ = outer;
    }

    Owner next() {
      Owner job = std::move(jobs.front());
      jobs.pop_front();
      return job;
    }

    const Pool* pool;
    Backlog* outer = backlog_;
    std::list<Owner> jobs;
  };

  explicit AsioJob(Pool& pool) noexcept : pool_(pool) {}

  virtual void call() = 0;

  static void place(Owner& job) {
    using std::chrono::microseconds;
    for (microseconds pause(20); !settle(job); pause = std::min(2 * pause, microseconds(1000))) {
      if (backlog_ != nullptr && backlog_->pool == &job->pool_) {
        return backlog_->jobs.push_back(std::move(job));
      }
      if (job->pool_.worker_index()) {
        throw WouldDeadlock("a task cannot wait for room for a handler in its own pool");
      }
      std::this_thread::sleep_for(pause);
    }
  }

  // Gives the job to its pool, or destroys it if the pool has stopped. False if the pool is full.
  static bool settle(Owner& job) {
    Pool& pool = job->pool_;
    try {
      if (PostAttempt::make(pool, *job) == PostAttempt::Outcome::taken) {
        [[maybe_unused]] const AsioJob* owned_by_its_ticket = job.release();
        return true;
      }
      // While shutdown_now destroys a task, `post` drops without throwing.
      if (!pool.stop_token().stop_requested()) return false;
    } catch (const TaskRejected&) {
      return false;
    } catch (const WouldDeadlock&) {
      return false;
    } catch (const PoolStopped&) {  // NOLINT(bugprone-empty-catch): the job is destroyed below.
    }
    job.reset();
    return true;
  }

  // The backlog runs even if a handler throws. The pool gets the first exception afterwards.
  void run() {
    Backlog backlog(pool_);
    std::exception_ptr first_error;
    const auto finish = [&](Owner job) {
      try {
        job->call();
      } catch (...) {
        if (!std::current_exception()) throw;  // pthread_exit is unwinding the thread.
        if (!first_error) first_error = std::current_exception();
      }
    };
    finish(Owner(this));
    while (!backlog.jobs.empty()) {
      if (Owner job = backlog.next(); !settle(job)) finish(std::move(job));
    }
    if (first_error) std::rethrow_exception(first_error);
  }

  void drop() { delete this; }

  static inline constinit thread_local Backlog* backlog_ = nullptr;

  Pool& pool_;
};

template <class Pool>
template <class Function>
struct AsioJob<Pool>::Holding final : AsioJob {
  template <class F>
  Holding(Pool& pool, F&& source) : AsioJob(pool), function(std::forward<F>(source)) {}
  void call() override { function(); }

  Function function;
};

/// Meets Asio's Executor requirements, and has the properties that any_io_executor asks for.
template <class Pool>
class AsioExecutor {
 public:
  explicit AsioExecutor(Pool& pool) noexcept : pool_(&pool) {}

  template <class F>
  void execute(F&& function) const {
    AsioJob<Pool>::start(*pool_, std::forward<F>(function));
  }

  [[nodiscard]] boost::asio::execution_context& query(
      boost::asio::execution::context_t /*property*/) const {
    return asio_context();
  }

  static constexpr boost::asio::execution::blocking_t query(
      boost::asio::execution::blocking_t /*property*/) noexcept {
    return boost::asio::execution::blocking_t::never;
  }

  bool operator==(const AsioExecutor&) const noexcept = default;

 private:
  Pool* pool_;
};

}  // namespace detail

/// An executor for boost::asio::post, make_strand, bind_executor and co_spawn. It only refers to
/// `pool`, which must outlive every operation that will complete through it.
template <class Pool>
[[nodiscard]] detail::AsioExecutor<Pool> asio_executor(Pool& pool) noexcept {
  return detail::AsioExecutor<Pool>(pool);
}

}  // namespace poolbench
