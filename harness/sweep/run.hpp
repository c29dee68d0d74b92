#pragma once

#include <filesystem>
#include <optional>

#include "harness/results/results.hpp"
#include "harness/trial/flags.hpp"

namespace poolbench::detail {

struct RunRequest {
  Flags flags;  ///< The selection, and `preset`.
  std::filesystem::path folder;
  bool resume = false;
};

struct RunOutcome {
  Results results;
  bool interrupted = false;
};

/// Plans or resumes a sweep, runs it, and saves what was measured even if it is cut short.
RunOutcome run_into_folder(const RunRequest& request);

}  // namespace poolbench::detail
