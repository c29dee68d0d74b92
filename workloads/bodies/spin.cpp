#include <algorithm>

#include "base/clocks.hpp"
#include "workloads/core/cpu_work.hpp"
#include "workloads/core/spread.hpp"

namespace poolbench::detail {
namespace {

class SpinWorkload final : public Workload {
 public:
  explicit SpinWorkload(Parameters& parameters)
      : work_(parameters.duration("work", std::chrono::microseconds(10),
                                  std::chrono::nanoseconds(10), kLongestMean)),
        spread_(parameters) {}

  [[nodiscard]] Shape shape() const override {
    return {.default_rate = std::min(20'000.0, 4e8 / FractionalNs(work_).count()),
            .longest_task = spread_.longest(work_),
            .demand = Demand{work_, work_}};
  }

  void prepare(const Environment& environment) override {
    seed_ = environment.seed;
    mean_steps_ = static_cast<double>(steps_for(work_, environment.step));
  }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    const auto steps = static_cast<std::int64_t>(mean_steps_ * spread_.factor(seed_, id));
    return compute(steps) ? Outcome::finished : Outcome::wrong;
  }

 private:
  std::chrono::nanoseconds work_;
  Spread spread_;
  std::uint64_t seed_ = 0;
  double mean_steps_ = 0;
};

const bool kSpinAdded =
    add_workload<SpinWorkload>("spin", WorkloadKind::cpu, 1, "A calibrated amount of arithmetic");

}  // namespace
}  // namespace poolbench::detail
