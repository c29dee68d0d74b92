// history.jsonl: what `history` was asked on the first line, and then a line for each event.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>

#include "base/files.hpp"
#include "harness/model/context.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/trial_record.hpp"
#include "harness/store/flags.hpp"

namespace poolbench::detail {

inline constexpr const char* kHistoryJournalFile = "history.jsonl";

struct HistoryHeading {
  Flags typed;
  std::string range;  ///< With hashes for its ends, since a branch moves. Empty for runners.
  Context context;
  Flags fingerprints;  ///< Of the runners and the trace.
};

struct HistoryTrial {
  std::size_t build;
  std::chrono::nanoseconds took;
  TrialRecord record;
};

struct HistoryLog {
  std::optional<HistoryHeading> heading{};
  std::optional<Plan> plan{};
  std::map<std::size_t, std::string> skipped{};
  std::deque<HistoryTrial> trials{};
};

/// Empty if the folder has no such journal. Throws BadFile if it is damaged.
HistoryLog read_history_log(const std::filesystem::path& folder);

/// Appends to the journal of a folder that the caller has claimed. Without a folder it keeps
/// nothing.
class HistoryJournal {
 public:
  explicit HistoryJournal(const std::filesystem::path& folder);

  void add(const HistoryHeading& heading) const;
  void add(const Plan& plan) const;
  void add(const HistoryTrial& trial) const;
  void skip(std::size_t build, const std::string& reason) const;

 private:
  std::optional<LineFile> file_;
};

}  // namespace poolbench::detail
