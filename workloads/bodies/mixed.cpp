#include "workloads/bodies/waiting.hpp"
#include "workloads/core/cpu_work.hpp"
#include "workloads/core/spread.hpp"

namespace poolbench::detail {
namespace {

class MixedWorkload final : public Workload {
 public:
  explicit MixedWorkload(Parameters& parameters)
      : work_(parameters.duration("work", std::chrono::microseconds(20), {}, kLongestMean)),
        wait_(parameters.duration("wait", std::chrono::microseconds(980),
                                  std::chrono::microseconds(1), kLongestMean)),
        long_share_(parameters.number("long", 0.02, 0, 1)),
        long_factor_(parameters.number("factor", 10, 1, 1000)),
        spread_(parameters) {}

  [[nodiscard]] Shape shape() const override {
    const double mean_factor = 1 + long_share_ * (long_factor_ - 1);
    const auto wall = work_ + wait_;
    return {.default_rate = rate_for_wait(wall),
            .longest_task =
                spread_.longest(std::chrono::round<std::chrono::nanoseconds>(wall * long_factor_)),
            .demand = Demand{work_ * mean_factor, wall * mean_factor}};
  }

  void prepare(const Environment& environment) override { environment_ = environment; }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    const bool is_long = draw_fraction(~environment_.seed, id) < long_share_;
    const double factor = spread_.factor(environment_.seed, id) * (is_long ? long_factor_ : 1);
    return compute(steps_for(work_ * factor, environment_.step)) && wait_for(wait_ * factor)
               ? Outcome::finished
               : Outcome::wrong;
  }

 private:
  std::chrono::nanoseconds work_;
  std::chrono::nanoseconds wait_;
  double long_share_;
  double long_factor_;
  Spread spread_;
  Environment environment_;
};

const bool kMixedAdded = add_workload<MixedWorkload>(
    "mixed", WorkloadKind::io, 1, "Computes and then waits; a few tasks are much longer");

}  // namespace
}  // namespace poolbench::detail
