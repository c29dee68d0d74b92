#include <array>
#include <vector>

#include "harness/check/scenario.hpp"
#include "workloads/core/usage_error.hpp"

namespace poolbench::detail::check {

extern const Scenario kExactlyOnce, kWakeUp, kFullWidth, kBlockedWorker, kWaitIdle, kSeveralWaiters,
    kChurn, kDrain, kPostDuringShutdown, kShutdownForms, kExceptions, kCaptures, kNestedWaits,
    kSaturation, kResizing, kFailedStart, kCpuUse, kOrder;

std::span<const Scenario* const> scenarios() {
  static constexpr std::array kAll{
      &kExactlyOnce,    &kWakeUp,   &kFullWidth,   &kBlockedWorker,      &kWaitIdle,
      &kSeveralWaiters, &kChurn,    &kDrain,       &kPostDuringShutdown, &kShutdownForms,
      &kExceptions,     &kCaptures, &kNestedWaits, &kSaturation,         &kResizing,
      &kFailedStart,    &kCpuUse,   &kOrder};
  return kAll;
}

const Scenario& find_scenario(const std::string& name) {
  std::vector<std::string> known;
  for (const Scenario* scenario : scenarios()) {
    if (scenario->name == name) return *scenario;
    known.emplace_back(scenario->name);
  }
  throw unknown_name("scenario", name, known);
}

}  // namespace poolbench::detail::check
