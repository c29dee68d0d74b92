#include <cmath>

#include "workloads/core/cpu_work.hpp"
#include "workloads/core/spread.hpp"
#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {
namespace {

// Each arrival is a backlog of ordinary tasks and then one urgent task. Only that one is timed.
class PriorityWorkload final : public Workload {
 public:
  explicit PriorityWorkload(Parameters& parameters)
      : backlog_(parameters.integer("backlog", 24, 1, 10'000)),
        work_(parameters.duration("work", std::chrono::microseconds(20),
                                  std::chrono::microseconds(1), kLongestMean)) {}

  [[nodiscard]] Shape shape() const override {
    // Half of one CPU.
    return {.default_rate = 5e8 / FractionalNs(work_ * (backlog_ + 1)).count(),
            .tasks_per_arrival = backlog_ + 1,
            .longest_task = work_,
            .demand = Demand{work_, work_},
            .throughput_phase = false};
  }

  void prepare(const Environment& environment) override {
    steps_ = steps_for(work_, environment.step);
  }

  void arrive(TrackedPool& pool, std::uint64_t first, std::uint64_t count) override {
    for (std::uint64_t arrival = first; arrival < first + count; ++arrival) {
      for (std::uint64_t place = 1; place <= backlog_; ++place) {
        pool.post(task_id(arrival, place), 1);
      }
      pool.post_urgent(arrival);
    }
  }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    if (!compute(steps_)) return Outcome::wrong;
    return place_of(id) == 0 ? Outcome::finished : Outcome::unfinished;
  }

 private:
  std::uint64_t backlog_;
  std::chrono::nanoseconds work_;
  std::uint64_t steps_ = 0;
};

const bool kPriorityAdded = add_workload<PriorityWorkload>(
    "priority", WorkloadKind::cpu, 1, "The latency of an urgent task posted behind a backlog");

}  // namespace
}  // namespace poolbench::detail
