#include "harness/output/explanation_text.hpp"

#include <fmt/format.h>

#include "base/quantities.hpp"
#include "harness/output/text_table.hpp"

namespace poolbench::detail {
namespace {

std::vector<std::string> split_row(const char* name, const TimeSplit& split) {
  std::vector<std::string> row{name, show_ns(split.mean_ns)};
  for (const double share : split.shares) {
    row.push_back(share < 0.005 ? "-" : fmt::format("{:.0f}%", 100 * share));
  }
  return row;
}

}  // namespace

std::string pool_and_size(const CellKey& key) {
  return key.pool.text() + (key.workers > 0 ? " with " + counted(key.workers, "worker") : "");
}

std::string explanation_text(const ExplainedCell& cell) {
  const double rate = cell.recorded.record.offered_per_s;
  const std::string heading =
      fmt::format("{} on {}{}", pool_and_size(cell.key), cell.key.workload.text(),
                  rate > 0 ? " at " + show_count(rate) + "/s" : "");
  const std::optional<Breakdown>& breakdown = cell.recorded.breakdown;
  if (!breakdown) return fmt::format("{}\n\n{}\n", heading, cell.finding);
  TextTable table{{"requests", "latency"},
                  split_row("typical", breakdown->typical),
                  split_row("slowest 1%", breakdown->tail)};
  table.front().insert(table.front().end(), kCauseNames.begin(), kCauseNames.end());
  return fmt::format("{}\n\n{}\n{}\n{}\n{}\n", heading, align_table(table), cell.finding,
                     cell.remedy, cell.recording_effect);
}

}  // namespace poolbench::detail
