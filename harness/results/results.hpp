// results.json, as docs/results-format.md describes it.
#pragma once

#include <filesystem>
#include <vector>

#include "harness/results/cell.hpp"
#include "harness/sweep/sweep.hpp"

namespace poolbench::detail {

inline constexpr int kResultsFormat = 1;
inline constexpr const char* kResultsFile = "results.json";

/// A results document, with its cells also in typed form.
struct Results {
  Json document;
  std::vector<Cell> cells;

  [[nodiscard]] const Json& context() const { return document.at("context"); }
  [[nodiscard]] const Json& at(const char* key) const { return document.at("poolbench").at(key); }
  /// A metric's value in each of a cell's trials, in order of round.
  [[nodiscard]] std::vector<double> trial_values(const Cell& cell, const std::string& metric) const;
};

/// `warnings` are about the run as a whole.
Results assemble_results(const Json& context, const Plan& plan,
                         const std::vector<FinishedTrial>& trials,
                         const std::vector<std::string>& warnings);

/// Takes the folder or the file. Throws UsageError if it is missing, damaged or of a newer format.
Results load_results(const std::filesystem::path& place);

}  // namespace poolbench::detail
