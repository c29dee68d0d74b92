#pragma once

#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {

/// Solves one problem at a time: its root runs on a worker while the producer blocks.
class ForkJoinWorkload : public Workload {
 public:
  [[nodiscard]] Shape shape() const override {
    return {.longest_task = std::chrono::seconds(1),
            .has_ideal = false,
            .latency_phase = false,
            .needs_fork_join = true};
  }

  void arrive(TrackedPool& pool, std::uint64_t first, std::uint64_t count) override {
    for (std::uint64_t id = first; id < first + count; ++id) {
      if (const auto root = pool.submit(id)) root->wait();
    }
  }
};

/// Stands in for a pool to work out a problem's answer, and how many tasks it has, on one thread.
struct SerialForks {
  std::uint64_t tasks = 0;

  template <class First, class Second>
  void join(const First& first, const Second& second) {
    ++tasks;
    first();
    second();
  }

  template <class Body>
  void fork_each(int first, int last, const Body& body) {
    tasks += last - first;
    for (int i = first; i < last; ++i) body(i);
  }
};

}  // namespace poolbench::detail
