// Erases a pool's type for a trial. Loops over tasks are on this side of the virtual call, so that
// they are compiled against the concrete pool.
#pragma once

#include <concepts>
#include <memory>
#include <stdexcept>
#include <utility>

#include <poolbench/detail/executor.hpp>
#include <poolbench/detail/posted_loop.hpp>
#include <poolbench/future.hpp>
#include <poolbench/parallel.hpp>
#include <poolbench/pool_types.hpp>

namespace poolbench::detail {

template <class Pool>
concept HasForkJoin = requires(Pool& pool, Job job) { pool.join(job, job); };

template <std::size_t kBytes>
struct PaddedJob {
  Job job;
  std::array<std::byte, kBytes - sizeof(Job)> padding{};

  void operator()() const noexcept { job(); }
};

struct AnsweringJob {
  Job job;

  std::uint64_t operator()() const {
    job();
    return job.id;
  }
};

template <class Pool>
class PoolExecutor final : public Executor {
 public:
  template <class Argument>
  PoolExecutor(std::in_place_t /*tag*/, unsigned workers, Argument&& argument)
      : workers_(workers), pool_(std::forward<Argument>(argument)) {}

  std::uint64_t post(Job first, std::uint64_t count, std::size_t capture_bytes) override {
    if (capture_bytes == sizeof(Job)) return post_as<Job>(first, count);
    return post_padded<1>(first, count, capture_bytes);
  }

  void spawn(Job job) override {
    if constexpr (requires { pool_.spawn(job); }) {
      pool_.spawn(job);
    } else {
      pool_.post(Job{job});
    }
  }

  void post_urgent(Job job) override {
    if constexpr (requires { pool_.post_with_priority(1, job); }) {
      pool_.post_with_priority(1, job);
    } else {
      pool_.post(Job{job});
    }
  }

  std::future<std::uint64_t> submit(Job job) override {
    const AnsweringJob call{job};
    if constexpr (requires {
                    { pool_.submit(call) } -> std::same_as<std::future<std::uint64_t>>;
                  }) {
      return pool_.submit(call);
    } else {
      // Shared, because many pools take only callables that can be copied.
      auto promise = std::make_shared<std::promise<std::uint64_t>>();
      auto future = promise->get_future();
      pool_.post([call, promise = std::move(promise)] { promise->set_value(call()); });
      return future;
    }
  }

  Future<std::uint64_t> async([[maybe_unused]] Job job) override {
    if constexpr (OwnPool<Pool>) return poolbench::async(pool_, AnsweringJob{job});
    throw std::logic_error("the pool has no light future");
  }

  void loop(std::size_t count, LoopBody body) override {
    if constexpr (requires { pool_.loop(count, body); }) {
      pool_.loop(count, body);
    } else if constexpr (OwnPool<Pool>) {
      poolbench::parallel_for(pool_, std::size_t{0}, count, body);
    } else {
      PostedLoop::run(pool_, workers_, count, body);
    }
  }

  std::uint64_t solve([[maybe_unused]] const ForkJoinProblem& problem) override {
    if constexpr (HasForkJoin<Pool>) {
      return std::visit([this](const auto& each) { return each.solve(pool_); }, problem);
    }
    throw std::logic_error("the pool has no fork-join");
  }

  std::uint64_t discarded() override {
    if constexpr (requires { pool_.discarded(); }) return pool_.discarded();
    return 0;
  }

 private:
  template <class Callable>
  std::uint64_t post_as(Job job, std::uint64_t count) {
    std::uint64_t rejected = 0;
    for (const std::uint64_t end = job.id + count; job.id < end; ++job.id) {
      try {
        pool_.post(Callable{job});
      } catch (const TaskRejected&) {
        ++rejected;
      }
    }
    return rejected;
  }

  template <std::size_t kIndex>
  std::uint64_t post_padded(Job first, std::uint64_t count, std::size_t bytes) {
    if constexpr (kIndex + 1 < kCaptureSizes.size()) {
      if (bytes > kCaptureSizes[kIndex]) return post_padded<kIndex + 1>(first, count, bytes);
    }
    return post_as<PaddedJob<kCaptureSizes[kIndex]>>(first, count);
  }

  unsigned workers_;
  Pool pool_;
};

}  // namespace poolbench::detail
