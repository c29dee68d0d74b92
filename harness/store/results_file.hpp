// results.json, as docs/results-format.md describes it.
#pragma once

#include <filesystem>

#include "harness/model/results.hpp"

namespace poolbench::detail {

inline constexpr const char* kResultsFile = "results.json";

void save_results(const std::filesystem::path& folder, const Results& results);

/// Takes the folder or the file, and leaves out what only tables and charts use. Throws BadFile if
/// it is missing or damaged, and UsageError if it has a newer format.
Results load_results(const std::filesystem::path& place);

}  // namespace poolbench::detail
