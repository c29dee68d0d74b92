#include "workloads/core/registry.hpp"

namespace poolbench::detail {
namespace {

Catalogue<WorkloadEntry>& workload_catalogue() {
  static Catalogue<WorkloadEntry> catalogue("workload");
  return catalogue;
}

}  // namespace

bool add_workload(WorkloadEntry entry) {
  workload_catalogue().add(std::move(entry));
  return true;
}

const Catalogue<WorkloadEntry>& workloads() { return workload_catalogue(); }

ConfiguredWorkload configure_workload(const std::string& label) {
  ParameterSet set(label);
  const WorkloadEntry& entry = workloads().find(set.name());
  Parameters parameters(set);
  std::unique_ptr<Workload> body = entry.make(parameters);
  return configure_workload(entry, std::move(set), std::move(body));
}

ConfiguredWorkload configure_workload(const WorkloadEntry& entry, ParameterSet set,
                                      std::unique_ptr<Workload> body) {
  Parameters parameters(set);
  const Shape shape = body->shape();
  const ArrivalPattern arrivals = read_arrival_pattern(parameters, shape.default_rate);
  set.reject_unknown_keys();
  return {&entry, std::move(set), std::move(body), shape, arrivals};
}

}  // namespace poolbench::detail
