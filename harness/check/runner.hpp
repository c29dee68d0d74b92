// Both sides of a check: the parent that starts one process for each scenario, and that process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/check/probe.hpp"

namespace poolbench::detail::check {

inline constexpr Duration kUsualPatience = 3s;

/// The hidden command that calls run_scenario.
inline constexpr const char* kScenarioCommand = "check-scenario";

struct Request {
  std::vector<std::string> pools;      ///< Labels; none means every available pool.
  std::vector<std::string> scenarios;  ///< None means all.
  std::uint64_t seed = 0;
  Duration patience = kUsualPatience;
};

/// Throws UsageError, before anything runs, for a pool or a scenario that it cannot check.
Report run_check(const Request& request);

/// Runs one scenario in this process, reports its finding, and exits.
[[noreturn]] void run_scenario(const std::string& label, const std::string& scenario,
                               std::uint64_t seed, Limits limits);

}  // namespace poolbench::detail::check
