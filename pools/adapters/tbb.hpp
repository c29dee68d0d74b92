#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <utility>
#include <vector>

namespace poolbench::detail {

class TbbAdapter {
 public:
  struct Options {
    unsigned workers;
    bool static_partition = false;  ///< For loops.
  };

  explicit TbbAdapter(unsigned workers) : TbbAdapter(Options{workers}) {}

  // By default an arena keeps a slot for its caller, and the process has one worker fewer than it
  // has cores. Both settings below are needed to get exactly `workers`.
  explicit TbbAdapter(const Options& options)
      : options_(options),
        limit_(tbb::global_control::max_allowed_parallelism, options.workers + 1),
        arena_(static_cast<int>(options.workers), 0),
        groups_(std::max(options.workers, 2U)) {
    arena_.initialize();
  }

  ~TbbAdapter() {
    arena_.execute([this] {
      for (auto& slot : groups_) slot.group.wait();
    });
  }

  template <class F>
  void post(F&& task) {
    arena_.enqueue(std::forward<F>(task));
  }

  // `enqueue` would bypass the stealing deques. A group counts its tasks on one atomic, so each
  // slot of the arena has its own.
  template <class F>
  void spawn(F&& task) {
    groups_[tbb::this_task_arena::current_thread_index()].group.run(std::forward<F>(task));
  }

  // Sharing a context spares each fork from making and registering one.
  template <class First, class Second>
  void join(const First& first, const Second& second) {
    tbb::parallel_invoke(second, first, forks_);
  }

  template <class Body>
  void fork_each(int first, int last, const Body& body) {
    tbb::parallel_for(first, last, body, tbb::simple_partitioner(), forks_);
  }

  // The caller takes one of the N slots. Its own arena has one for each core, and costs no entry.
  template <class Body>
  void loop(std::size_t count, const Body& body) {
    const auto run = [&] {
      if (options_.static_partition) {
        tbb::parallel_for(std::size_t{0}, count, body, tbb::static_partitioner());
      } else {
        tbb::parallel_for(std::size_t{0}, count, body);
      }
    };
    fills_machine_ ? run() : loop_arena_.execute(run);
  }

 private:
  struct alignas(128) Slot {
    tbb::task_group group;
  };

  Options options_;
  bool fills_machine_ = std::cmp_equal(options_.workers, tbb::info::default_concurrency());
  tbb::global_control limit_;
  tbb::task_arena arena_;
  tbb::task_arena loop_arena_{static_cast<int>(options_.workers)};
  std::vector<Slot> groups_;  // An arena has at least two slots.
  tbb::task_group_context forks_{tbb::task_group_context::isolated};
};

}  // namespace poolbench::detail
