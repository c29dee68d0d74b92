#include "harness/store/journal.hpp"

#include <fmt/format.h>

#include <sstream>

#include "harness/store/json.hpp"
#include "harness/store/wire.hpp"

namespace poolbench::detail {

constexpr const char* kJournalFile = "journal.jsonl";

bool has_journal(const std::filesystem::path& folder) {
  std::error_code missing;
  const auto size = std::filesystem::file_size(folder / kJournalFile, missing);
  return !missing && size > 0;
}

Run read_journal(const std::filesystem::path& folder) {
  const std::string file = folder / kJournalFile;
  std::istringstream lines(LineFile::read(file));
  Run run;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string failure = fmt::format("{} is damaged at line {}", file, ++number);
    read_json(line, failure, [&](const Json& json) {
      if (number == 1) {
        require_format(json, file);
        run = {json.at("context"), json.at("plan"), read_methods(json)};
      } else if (json.contains("warning")) {
        run.warnings.push_back(json.at("warning"));
      } else if (json.at("cell") < run.plan.cells.size() && json.at("cell") >= 0) {
        run.trials.push_back({json.at("cell"), json.at("trial"), json.value("seconds", 0.0)});
        json.at("round").get_to(run.trials.back().record.round);
      } else {
        throw BadFile(failure + ": it names a cell that is not in the plan");
      }
    });
  }
  if (number == 0) throw BadFile(file + " holds no plan");
  return run;
}

Journal::Journal(const std::filesystem::path& folder) : file_(folder / kJournalFile) {}

void Journal::begin(const Run& run) const {
  file_.append(json_text({{"format", kFormat},
                          {"protocol", kWireVersion},
                          {"methods", run.methods},
                          {"context", run.context},
                          {"plan", run.plan}}));
}

void Journal::add(const FinishedTrial& trial) const {
  file_.append(json_text({{"cell", trial.cell},
                          {"round", trial.record.round},
                          {"seconds", trial.seconds},
                          {"trial", trial.record}}));
}

void Journal::warn(const std::string& warning) const {
  file_.append(json_text({{"warning", warning}}));
}

}  // namespace poolbench::detail
