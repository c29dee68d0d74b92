#pragma once

#include <filesystem>
#include <optional>

#include "harness/model/results.hpp"
#include "harness/model/selection.hpp"
#include "harness/plan/presets.hpp"

namespace poolbench::detail {

struct RunRequest {
  Selection selection;
  std::optional<PresetName> preset;
  std::filesystem::path folder;
  bool resume = false;
  std::optional<std::chrono::nanoseconds> budget{};
};

/// Plans or resumes a sweep, runs it, and saves what was measured. The results are incomplete if a
/// signal cut it short.
Results run_into_folder(const RunRequest& request);

/// The results by a folder's journal, if its results.json is missing, damaged or behind that.
std::optional<Results> rebuild_if_needed(const std::filesystem::path& folder);

/// Saved results from a folder or a file, rebuilt if need be. Throws UsageError.
Results open_results(const std::filesystem::path& place);

}  // namespace poolbench::detail
