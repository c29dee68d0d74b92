#pragma once

#include <memory>
#include <string>

#include <poolbench/detail/workload.hpp>

#include "base/catalogue.hpp"
#include "workloads/core/arrivals.hpp"
#include "workloads/core/parameter_set.hpp"

namespace poolbench::detail {

const Catalogue<WorkloadEntry>& workloads();

/// A workload with its parameters applied, not yet prepared.
struct ConfiguredWorkload {
  const WorkloadEntry* entry;
  ParameterSet parameters;
  std::unique_ptr<Workload> body;
  Shape shape;
  ArrivalPattern arrivals;
};

/// Throws UsageError for an unknown name or a bad parameter.
ConfiguredWorkload configure_workload(const std::string& label);

/// For a body that is not in the catalogue, or that has read its own parameters already.
ConfiguredWorkload configure_workload(const WorkloadEntry& entry, ParameterSet set,
                                      std::unique_ptr<Workload> body);

}  // namespace poolbench::detail
