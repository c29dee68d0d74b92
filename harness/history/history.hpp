// The procedure of `history`: builds, real trials and the journal, around the search.
#pragma once

#include <filesystem>

#include "harness/analysis/history.hpp"
#include "harness/compare/sides.hpp"
#include "harness/git/builder.hpp"
#include "harness/store/history_journal.hpp"

namespace poolbench::detail {

struct HistoryRequest {
  GateRequest gate;
  Recipe recipe{};
  std::string range{};
  std::vector<std::string> runners{};  ///< In place of those two.
  std::filesystem::path folder{};      ///< For the journal, if any. The caller has claimed it.
  Flags typed{};
};

/// Goes on from `log`, which the same request wrote. Throws UsageError and Interrupted.
History trace_history(const HistoryRequest& request, HistoryLog log = {});

}  // namespace poolbench::detail
