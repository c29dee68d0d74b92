#include "workloads/bodies/waiting.hpp"
#include "workloads/core/arrivals.hpp"
#include "workloads/core/spread.hpp"

namespace poolbench::detail {
namespace {

class SleepWorkload : public Workload {
 public:
  explicit SleepWorkload(Parameters& parameters,
                         std::chrono::milliseconds default_wait = std::chrono::milliseconds(1))
      : wait_(
            parameters.duration("wait", default_wait, std::chrono::microseconds(1), kLongestMean)),
        spread_(parameters) {}

  [[nodiscard]] Shape shape() const override {
    return {.default_rate = rate_for_wait(wait_),
            .longest_task = spread_.longest(wait_),
            .demand = Demand{{}, wait_}};
  }

  void prepare(const Environment& environment) override { seed_ = environment.seed; }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    return wait_for(wait_ * spread_.factor(seed_, id)) ? Outcome::finished : Outcome::wrong;
  }

 private:
  std::chrono::nanoseconds wait_;
  Spread spread_;
  std::uint64_t seed_ = 0;
};

// The same tasks, arriving in a surge.
class StepWorkload final : public SleepWorkload {
 public:
  explicit StepWorkload(Parameters& parameters)
      : SleepWorkload(parameters, std::chrono::milliseconds(5)),
        surge_{parameters.number("surge", 3000, kLeastRate, kMostRate),
               parameters.duration("length", std::chrono::milliseconds(1500),
                                   std::chrono::milliseconds(100))} {}

  [[nodiscard]] Shape shape() const override {
    return {.default_rate = 200,
            .longest_task = SleepWorkload::shape().longest_task,
            .has_ideal = false,
            .throughput_phase = false,
            .surge = surge_};
  }

 private:
  Surge surge_;
};

const bool kSleepAdded =
    add_workload<SleepWorkload>("sleep", WorkloadKind::io, 1, "Waits without using a CPU");
const bool kStepAdded = add_workload<StepWorkload>(
    "step", WorkloadKind::io, 1, "Sleeping tasks under a load that is quiet, surges and is quiet");

}  // namespace
}  // namespace poolbench::detail
