#include "harness/sweep/plan.hpp"

#include <numeric>

#include "base/random.hpp"
#include "workloads/core/parameter_set.hpp"

namespace poolbench::detail {

void to_json(Json& json, const TrialSpec& spec) { json = spec_flags(spec); }
void from_json(const Json& json, TrialSpec& spec) { spec = parse_spec(json); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedCell, spec, workload, parameters, workload_version,
                                   supported, computes, baseline, ideal_tasks_per_s, expected_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedWorkload, label, description, kind)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, command, rounds, duration_ns, timeout_ns, seed, load,
                                   step_ns, trace, workloads, cells, warnings)

Json plan_to_json(const Plan& plan) { return plan; }
Plan plan_from_json(const Json& json) { return json; }

std::string cell_identity(const std::string& pool, const std::string& workload, unsigned workers,
                          const Json& parameters) {
  return json_text({ParameterSet(pool).name(), ParameterSet(workload).name(), workers, parameters});
}

std::string PlannedCell::identity() const {
  return cell_identity(spec.pool, workload, spec.workers, parameters);
}

// 53 bits, so that it survives JSON readers that have only doubles.
std::uint64_t round_seed(std::uint64_t seed, std::uint64_t round) {
  return draw(seed, round) >> 11;
}

std::vector<std::size_t> shuffled(std::size_t count, std::uint64_t seed) {
  // std::shuffle gives different orders with different standard libraries.
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [seed](std::size_t a, std::size_t b) { return draw(seed, a) < draw(seed, b); });
  return order;
}

}  // namespace poolbench::detail
