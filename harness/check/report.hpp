#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/check/finding.hpp"

namespace poolbench::detail::check {

struct ScenarioReport {
  std::string name;
  Finding finding;
  std::string repeat;  ///< The command that runs just this again.
  std::string output;  ///< The end of what its process printed.
};

struct PoolReport {
  std::string name;
  std::vector<ScenarioReport> scenarios;

  [[nodiscard]] bool passed() const;
};

/// Every pool has the same scenarios, in the same order.
struct Report {
  std::uint64_t seed = 0;
  std::vector<PoolReport> pools;

  [[nodiscard]] bool passed() const;
};

/// The matrix, the figures that scenarios noted, and an account of each fault.
std::string as_text(const Report& report);
std::string as_json(const Report& report);

/// A finding on its way from a scenario's process to the parent.
std::string encode(const Finding& finding);
std::optional<Finding> decode(const std::string& text);

}  // namespace poolbench::detail::check
