// Compares pools by their ratios within a round. docs/method.md explains why the risk holds.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// The chance that a comparison's interval misses the true ratio.
inline constexpr double kComparisonRisk = 0.05;
/// More workers are worth having if they add this much throughput.
inline constexpr double kGainFromWorkers = 0.10;

/// The pools of one workload and size.
struct Standing {
  const Cell* leader = nullptr;
  std::vector<Comparison> comparisons{};  ///< Pool by pool, each in the order of the criteria.
  std::vector<Label> overloaded{};        ///< These are compared on throughput alone.
};

/// The pools of one workload.
struct Standings {
  std::vector<const Metric*> criteria;   ///< What makes a leader, the most important first.
  std::map<unsigned, Standing> by_size;  ///< Without sizes at which no pool is ranked.
  const Standing* best = nullptr;        ///< At the size to recommend, if any pool kept up.

  Standings(const Plan& plan, const PlannedWorkload& workload, std::span<const Cell* const> cells);
  Standings(const Standings&) = delete;
  Standings& operator=(const Standings&) = delete;
};

/// How many times worse `cell` typically is than `other`, in the rounds that they share. Nothing
/// unless both have the metric.
std::optional<double> shortfall(const Cell& cell, const Cell& other, const Metric& metric);

}  // namespace poolbench::detail
