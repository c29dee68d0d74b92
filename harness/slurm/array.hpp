// A Slurm job array, through sbatch, squeue and scancel. Failures are std::runtime_error.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poolbench::detail {

class JobArray {
 public:
  /// Runs `script`, of `folder`, once for each index and on a node of its own. No signal cuts this
  /// short, so a job is never left unknown.
  static JobArray submit(const std::filesystem::path& folder, const std::string& script,
                         const std::vector<unsigned>& indexes);

  /// The last that was submitted from `folder`.
  static std::optional<JobArray> last_of(const std::filesystem::path& folder);

  [[nodiscard]] const std::string& id() const { return id_; }

  /// The state of each job that has not ended, such as PENDING, by its index.
  [[nodiscard]] std::map<unsigned, std::string> unfinished() const;

  void cancel() const;

 private:
  /// `answer` is what sbatch printed: the id, and perhaps a semicolon and the cluster.
  JobArray(const std::filesystem::path& folder, const std::string& answer);

  [[nodiscard]] std::vector<std::string> on_cluster(std::vector<std::string> command) const;

  std::filesystem::path folder_;
  std::string id_;
  std::string cluster_;
};

}  // namespace poolbench::detail
