// Uses: base workloads/bodies/steps.cpp workloads/bodies/steps_cost.cpp
#include <cstdlib>
#include <string_view>

#include "base/usage_error.hpp"
#include "workloads/bodies/steps_cost.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace poolbench::detail;
  try {
    const RequestSteps steps = parse_steps("steps", {bytes, size});
    const auto [demand, shape] = mean_cost(steps);
    const auto within = [](FractionalNs part, FractionalNs whole) {
      return part.count() >= 0 && part.count() <= whole.count() * (1 + 1e-9);
    };
    if (!within(demand.locked, demand.cpu) || !within(demand.cpu, demand.wall) ||
        !within(shape.parked, demand.path) || !within(demand.path, longest_path(steps.root)) ||
        !(shape.tasks >= 1 && shape.tasks <= kMostSteps * (kDeepestSteps + 1))) {
      std::abort();
    }
  } catch (const UsageError& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("steps, at character ") || message.find("[here]") == message.npos ||
        message.find('\n') != message.npos) {
      std::abort();
    }
  }
  return 0;
}
