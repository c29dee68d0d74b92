#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/store/json.hpp"
#include "harness/trial/spec.hpp"

namespace poolbench::detail {

struct PlannedCell {
  TrialSpec spec;
  std::string workload;  ///< As typed; the spec's also has the defaults that flags gave.
  Json parameters;
  int workload_version = 1;
  bool supported = true;
  bool computes = false;  ///< Whether the workload is of the CPU kind.
  bool baseline = false;
  double ideal_tasks_per_s = 0;  ///< 0 where there is none.
  double expected_s = 0;         ///< The time that one trial should take.

  /// Equal for cells that measure the same thing, however they were spelled.
  [[nodiscard]] std::string identity() const;
};

struct PlannedWorkload {
  std::string label;
  std::string description;
  std::string kind;
};

struct Plan {
  std::string command;
  unsigned rounds = 1;
  std::int64_t duration_ns = 0;
  std::int64_t timeout_ns = 0;
  std::uint64_t seed = 1;
  double load = 0;
  double step_ns = 0;
  Json trace;
  std::vector<PlannedWorkload> workloads;
  std::vector<PlannedCell> cells;
  std::vector<std::string> warnings;
};

std::string cell_identity(const std::string& pool, const std::string& workload, unsigned workers,
                          const Json& parameters);

/// The seed of every trial in a round, so that all pools meet the same arrivals.
std::uint64_t round_seed(std::uint64_t seed, std::uint64_t round);

/// The numbers from 0 to count - 1 in seeded random order.
std::vector<std::size_t> shuffled(std::size_t count, std::uint64_t seed);

Json plan_to_json(const Plan& plan);
Plan plan_from_json(const Json& json);

}  // namespace poolbench::detail
