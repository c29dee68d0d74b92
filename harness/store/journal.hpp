// journal.jsonl: a run's plan on the first line, and then a line for each event.
#pragma once

#include <filesystem>

#include "base/files.hpp"
#include "harness/model/results.hpp"

namespace poolbench::detail {

bool has_journal(const std::filesystem::path& folder);

/// Passes over a last line that was cut short. Throws BadFile if any other is damaged.
Run read_journal(const std::filesystem::path& folder);

/// Appends to the journal of a folder that the caller has claimed.
class Journal {
 public:
  explicit Journal(const std::filesystem::path& folder);

  void begin(const Run& run) const;
  void add(const FinishedTrial& trial) const;
  void warn(const std::string& warning) const;

 private:
  LineFile file_;
};

}  // namespace poolbench::detail
