#include "harness/slurm/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "base/child.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace poolbench::detail {
namespace {

constexpr const char* kJobIdFile = "job.id";

ChildResult ask_slurm(const std::vector<std::string>& command, const std::filesystem::path& folder,
                      bool interruptible) {
  // With these, sbatch would not return, and the others might pass over our jobs.
  ToolSetting setting{folder, {{"SBATCH_WAIT", {}}}, interruptible};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string entry = *variable;
    if (entry.starts_with("SQUEUE_") || entry.starts_with("SCANCEL_"))
      setting.environment[entry.substr(0, entry.find('='))] = std::nullopt;
  }
  return run_tool(command, std::chrono::minutes(2), setting);
}

std::string answer_of(const char* program, const ChildResult& result) {
  if (!result.succeeded())
    throw std::runtime_error(fmt::format("{} {}", program, result.account()));
  return boost::trim_copy(result.report);
}

}  // namespace

JobArray::JobArray(const std::filesystem::path& folder, const std::string& answer)
    : folder_(canonical(folder)), id_(answer.substr(0, answer.find(';'))) {
  if (id_.empty() || id_.find_first_not_of("0123456789") != std::string::npos)
    throw std::runtime_error(fmt::format("sbatch gave '{}' in place of a job's id", answer));
  if (id_.size() < answer.size()) cluster_ = answer.substr(id_.size() + 1);
}

JobArray JobArray::submit(const std::filesystem::path& folder, const std::string& script,
                          const std::vector<unsigned>& indexes) {
  const std::string printed =
      answer_of("sbatch", ask_slurm({"sbatch", "--parsable",
                                     fmt::format("--array={}", fmt::join(indexes, ",")), script},
                                    folder, false));
  const std::string answer = printed.substr(printed.rfind('\n') + 1);  // A site may greet first.
  JobArray jobs(folder, answer);
  write_file(folder / kJobIdFile, answer);
  return jobs;
}

std::optional<JobArray> JobArray::last_of(const std::filesystem::path& folder) {
  if (!exists(folder / kJobIdFile)) return std::nullopt;
  return JobArray(folder, read_file(folder / kJobIdFile, 1));
}

std::vector<std::string> JobArray::on_cluster(std::vector<std::string> command) const {
  if (!cluster_.empty()) command.insert(command.begin() + 1, "--clusters=" + cluster_);
  return command;
}

std::map<unsigned, std::string> JobArray::unfinished() const {
  const ChildResult listed = ask_slurm(
      on_cluster({"squeue", "--noheader", "--array", "--jobs=" + id_, "--format=%K %T %Z"}),
      folder_, true);
  // The controller forgets a job some minutes after its end.
  if (listed.output.find("Invalid job id") != std::string::npos) return {};
  std::map<unsigned, std::string> states;
  for (const std::string& line : split_at(answer_of("squeue", listed), '\n')) {
    std::istringstream fields(line);
    unsigned index = 0;
    std::string state;
    std::string folder;
    // An id is used again in the end, so the job must also be of this folder.
    if (std::getline(fields >> index >> state >> std::ws, folder) && folder == folder_)
      states[index] = state;
  }
  return states;
}

void JobArray::cancel() const {
  answer_of("scancel", ask_slurm(on_cluster({"scancel", "--quiet", id_}), folder_, false));
}

}  // namespace poolbench::detail
