// A work-stealing pool: each worker has its own lock-free deque, outside posts enter through
// lock-free lanes, and idle workers spin briefly and then park. No task passes a mutex.
//
// detail/stealing/README.md explains the parts and why no wake-up is lost.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include <poolbench/default_workers.hpp>
#include <poolbench/detail/pool_interface.hpp>
#include <poolbench/detail/stealing/search.hpp>
#include <poolbench/task_group.hpp>

namespace poolbench {

struct StealingOptions {
  unsigned workers = default_workers();
  /// The longest that an idle worker spins. It does so only while work has been coming that often.
  std::chrono::nanoseconds spin = std::chrono::microseconds(150);
  unsigned batch = 64;  ///< The most outside tasks that a worker claims at once.
  std::string name = "stealing";

  /// Throws std::invalid_argument if no pool can be made of these options.
  void validate() const {
    detail::checked_size("workers", workers);
    if (spin < spin.zero() || spin > std::chrono::seconds(1)) {
      throw std::invalid_argument("spin must be between 0 and 1 s");
    }
    if (batch < 1 || batch > detail::stealing::kLargestBatch) {
      throw std::invalid_argument("batch must be between 1 and 256");
    }
  }
};

class StealingPool : public detail::PoolInterface<StealingPool> {
 public:
  StealingPool() : StealingPool(StealingOptions{}) {}
  explicit StealingPool(unsigned workers) : StealingPool(StealingOptions{.workers = workers}) {}

  explicit StealingPool(const StealingOptions& options)
      : scheduler_((options.validate(), options.workers), options.spin) {
    const unsigned cpus = default_workers();
    try {
      for (const auto& worker : scheduler_.workers()) {
        threads_.emplace_back([this, &me = *worker, options, cpus] {
          enter_worker(options.name, me.number);
          work(me, {scheduler_, me, options.batch, cpus});
        });
      }
    } catch (...) {
      end_threads();
      throw;
    }
  }

  ~StealingPool() { shutdown(); }

  template <detail::Postable F>
  [[gnu::always_inline]] void post(F&& f) {
    // A callable that is only bytes is written straight into its slot.
    if constexpr (detail::Task::kIsPlain<std::decay_t<F>>) {
      std::decay_t<F> copy(std::forward<F>(f));
      if (abandoned_.load(std::memory_order_relaxed) || !scheduler_.put(std::move(copy)))
          [[unlikely]] {
        refuse();
      }
    } else {
      PoolInterface::post(std::forward<F>(f));
    }
  }

  /// Runs both callables, in parallel if a worker is free, and returns when both have finished. If
  /// either throws, so does this; the first one's exception wins. From outside the pool, the caller
  /// blocks while a worker does the join.
  template <std::invocable First, std::invocable Second>
  [[gnu::always_inline]] void join(First&& first, Second&& second) {
    if (Worker* worker = scheduler_.caller()) [[likely]] {
      detail::stealing::join(scheduler_, *worker, first, second);
    } else {
      join_from_outside(first, second);
    }
  }

  /// Calls `body(group)` on a worker, and returns when it and every job of the group have finished.
  /// The first exception among them is thrown here.
  template <std::invocable<TaskGroup&> Body>
  void scope(Body&& body) {
    if (Worker* worker = scheduler_.caller()) {
      TaskGroup(scheduler_, *worker).run_scope(body);
    } else {
      submit([&] { TaskGroup(scheduler_, *scheduler_.caller()).run_scope(body); }).get();
    }
  }

  /// Calls `body(i)` for each `i` in [first, last), in pieces of at most `grain`. By default there
  /// are about sixteen pieces for each worker. An exception ends its own piece, and is thrown here.
  template <std::integral First, std::integral Last, class Body,
            class Index = std::common_type_t<First, Last>>
    requires std::invocable<const Body&, Index>
  void parallel_for(First first, Last last, const Body& body, std::size_t grain = 0) {
    if (std::cmp_greater_equal(+first, +last)) return;
    const std::uint64_t count =
        static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first);
    if (grain == 0) grain = std::max<std::uint64_t>(count / (16 * scheduler_.workers().size()), 1);
    const auto whole = [&] { split(static_cast<Index>(first), count, body, grain); };
    scheduler_.caller() != nullptr ? whole() : submit(whole).get();
  }

  [[nodiscard]] PoolStats stats() const {
    PoolStats stats{.queued = scheduler_.queued(), .rejected = rejections()};
    for (const auto& worker : scheduler_.workers()) {
      stats.completed += worker->completed.load(std::memory_order_relaxed);
      stats.busy += worker->busy.load(std::memory_order_relaxed) ? 1 : 0;
    }
    stats.threads = ending_ ? 0 : scheduler_.workers().size();
    stats.busy = std::min(stats.busy, stats.threads);
    stats.idle = stats.threads - stats.busy;
    return stats;
  }

 private:
  friend PoolInterface;
  using Worker = detail::stealing::Worker;
  using Search = detail::stealing::Search;

  detail::Admission admit(detail::Task& task, detail::WhenFull /*never full*/) {
    return !abandoned_ && scheduler_.put(std::move(task)) ? detail::Admission::accepted
                                                          : detail::Admission::stopped;
  }

  [[gnu::cold, gnu::noinline]] void refuse() {
    detail::Task nothing;
    settle(detail::Admission::stopped, nothing);
  }

  void await_idle() { scheduler_.await_idle(); }
  void close() { scheduler_.close(); }

  // Workers drop tasks too, but all of them may be waiting for the future of a queued one.
  void abandon() {
    abandoned_ = true;
    close();
    for (detail::stealing::TaskSlot task; scheduler_.take_any_task(task);) discard(task.item);
  }

  void join_threads() {
    await_idle();
    end_threads();
  }

  void end_threads() {
    ending_ = true;
    scheduler_.sleep().wake_all();
    for (auto& thread : threads_) thread.join();
  }

  void work(Worker& me, Search search) {
    detail::stealing::this_worker = &me;
    for (scheduler_.sleep().wait(me.number); !ending_; scheduler_.park(me)) {
      for (detail::stealing::Work found; search.persist(found);) {
        do {
          if (auto* fork = std::exchange(found.fork, nullptr)) {
            fork->execute(*fork);
            if (me.tasks.surely_empty() || !me.tasks.pop(found.task)) continue;
          }
          run_until_dry(me, search, found.task);
        } while (search.next(found));
      }
    }
  }

  // Runs `task`, and then the worker's own deque.
  void run_until_dry(Worker& me, Search& search, detail::stealing::TaskSlot& task) {
    std::uint64_t completed = me.completed.load(std::memory_order_relaxed);
    do {
      if (abandoned_) [[unlikely]] {
        discard(task.item);
      } else {
        run(task.item);
        me.completed.store(++completed, std::memory_order_relaxed);
      }
    } while ((completed % Search::kOverdueEvery == 0 && search.overdue(task, completed)) ||
             (!me.tasks.surely_empty() && me.tasks.pop(task)));
  }

  template <class First, class Second>
  [[gnu::noinline]] void join_from_outside(First& first, Second& second) {
    submit([&] { detail::stealing::join(scheduler_, *scheduler_.caller(), first, second); }).get();
  }

  template <class Index, class Body>
  void split(Index first, std::uint64_t count, const Body& body, std::uint64_t grain) {
    if (count <= grain) {
      for (; count > 0; --count) body(Index(first++));
      return;
    }
    const std::uint64_t half = count / 2;
    join([&] { split(first, half, body, grain); },
         [&] { split(static_cast<Index>(first + half), count - half, body, grain); });
  }

  detail::stealing::Scheduler scheduler_;
  alignas(detail::stealing::kApart) std::atomic<bool> abandoned_{false};
  std::atomic<bool> ending_{false};
  std::vector<std::thread> threads_;
};

}  // namespace poolbench
