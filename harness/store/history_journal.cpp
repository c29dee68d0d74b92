#include "harness/store/history_journal.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {

HistoryLog read_history_log(const std::filesystem::path& folder) {
  const std::string file = folder / kHistoryJournalFile;
  HistoryLog log;
  if (folder.empty() || !std::filesystem::exists(file)) return log;
  int number = 0;
  for (const std::string& line : split_at(LineFile::read(file), '\n')) {
    read_json(line, fmt::format("{} is damaged at line {}", file, ++number), [&](const Json& json) {
      if (number == 1) {
        require_format(json, file);
        log.heading = HistoryHeading{json.at("typed"), json.at("range"), json.at("context"),
                                     json.at("fingerprints")};
      } else if (json.contains("plan")) {
        log.plan = json.at("plan").get<Plan>();
      } else if (json.contains("skipped")) {
        log.skipped[json.at("build")] = json.at("skipped");
      } else {
        log.trials.push_back({json.at("build"),
                              std::chrono::nanoseconds(json.at("took_ns").get<std::int64_t>()),
                              json.at("trial")});
      }
    });
  }
  return log;
}

HistoryJournal::HistoryJournal(const std::filesystem::path& folder) {
  if (!folder.empty()) file_.emplace(folder / kHistoryJournalFile);
}

void HistoryJournal::add(const HistoryHeading& heading) const {
  if (!file_) return;
  file_->append(json_text({{"format", kFormat},
                           {"typed", heading.typed},
                           {"range", heading.range},
                           {"context", heading.context},
                           {"fingerprints", heading.fingerprints}}));
}

void HistoryJournal::add(const Plan& plan) const {
  if (file_) file_->append(json_text({{"plan", plan}}));
}

void HistoryJournal::add(const HistoryTrial& trial) const {
  if (!file_) return;
  file_->append(json_text(
      {{"build", trial.build}, {"took_ns", trial.took.count()}, {"trial", trial.record}}));
}

void HistoryJournal::skip(std::size_t build, const std::string& reason) const {
  if (file_) file_->append(json_text({{"build", build}, {"skipped", reason}}));
}

}  // namespace poolbench::detail
