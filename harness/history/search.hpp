// Finds the steps and the creep of one cell. docs/history.md has the method.
//
// It follows from the trials and the clock alone, so replaying those resumes it.
#pragma once

#include <chrono>
#include <functional>

#include "harness/analysis/history.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

/// Makes a build ready to be measured, or returns false.
using Prepare = std::function<bool(std::size_t build)>;

inline constexpr std::size_t kSampledBuilds = 8;

/// Prepares the first and the last of `count` builds, and evenly spaced ones between them. A
/// neighbour stands in for one that fails.
std::vector<std::size_t> sample_builds(std::size_t count, const Prepare& prepare);

struct HistorySearch {
  std::vector<GatedMetric> metrics;
  Prepare prepare;
  std::function<TrialRecord(std::size_t build, const TrialSpec&)> measure;
  std::function<std::chrono::nanoseconds()> clock;  ///< Runs only during trials.
  std::size_t cells = 1;            ///< In the whole history, which share kGateRisk.
  std::optional<unsigned> pairs{};  ///< A fixed number for each span.
  /// Is told of the builds in the rounds and of the time left, whenever a build joins.
  std::function<void(std::size_t, std::chrono::nanoseconds)> announce = [](auto, auto) {};

  /// Starts from two or more prepared `builds`, and adds what it finds to `history`. Without a
  /// budget, each build brings its own time.
  void run(const PlannedCell& cell, const std::vector<std::size_t>& builds,
           std::optional<std::chrono::nanoseconds> budget, History& history) const;
};

}  // namespace poolbench::detail
