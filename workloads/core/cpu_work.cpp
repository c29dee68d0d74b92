#include "workloads/core/cpu_work.hpp"

#include <algorithm>
#include <array>

#include "base/clocks.hpp"

namespace poolbench::detail {

// A step is two dependent multiplications that cancel, and an increment. The chain's speed is set
// by instruction latency, not by code alignment, so two builds agree on it. The loop ends on the
// chain's own value, so unless it is short enough to be predicted, the CPU cannot run the pool's
// next steps in the shadow of the work.
[[gnu::noinline]] bool compute(std::uint64_t steps) {
  constexpr std::uint64_t kFactor = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t kInverse = 0xf1de83e19937733d;
  static_assert(kFactor * kInverse == 1);
  std::uint64_t value = 0;
  while (value < steps) {
    value *= kFactor;
    asm volatile("" : "+r"(value));
    value = value * kInverse + 1;
    asm volatile("" : "+r"(value));
  }
  return value == steps;
}

FractionalNs calibrate_step() {
  constexpr std::uint64_t kSteps = 1'000'000;
  std::array<FractionalNs, 21> costs{};
  for (auto& cost : costs) {
    const auto before = thread_cpu_time();
    compute(kSteps);
    cost = FractionalNs(thread_cpu_time() - before) / kSteps;
  }
  std::sort(costs.begin(), costs.end());
  return costs[costs.size() / 2];
}

}  // namespace poolbench::detail
