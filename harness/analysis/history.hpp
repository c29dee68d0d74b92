// What `history` finds in a line of builds. They are known by their place in it, the oldest first.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/analysis/gate.hpp"

namespace poolbench::detail {

struct Revision {
  std::string at;    ///< A commit's hash, or a runner as it was typed.
  std::string name;  ///< The same, for people to read.
  std::string subject{};
};

/// A worsening between two builds.
struct Change {
  std::size_t from;
  std::size_t to;
  GateRow row;
};

struct History {
  std::vector<Revision> revisions{};
  /// Its rows set the newest build against the oldest, but their verdicts are about the whole line.
  GateReport gate{};
  std::vector<Change> steps{};
  std::vector<Change> creep{};
  /// Each measured build against the oldest. A row without a metric is a failure.
  std::map<std::size_t, std::vector<GateRow>> points{};
  std::map<std::size_t, std::string> skipped{};
};

}  // namespace poolbench::detail
