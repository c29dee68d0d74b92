// The machine and the executable that figures come from.
#pragma once

#include <map>
#include <string>

namespace poolbench::detail {

struct Machine {
  std::string cpu_model{};
  unsigned num_cpus = 0;
  unsigned usable_cores = 0;  ///< After affinity and cgroup quota.
  bool virtual_machine = false;
  std::string kernel{};
};

/// How some sources were compiled.
struct Build {
  std::string commit{};  ///< Ends in "-dirty" if tracked files had changed; "unknown" without git.
  std::string compiler{};
  std::string flags{};
  std::string build_type{};
};

struct Context {
  std::string date{};
  Machine machine{};
  std::string executable{};
  std::string executable_hash{};
  std::string version{};
  Build harness{};  ///< Of poolbench and its built-in pools.
  Build runner{};   ///< Of the user's own sources. Empty in the files of the first release.
  std::map<std::string, std::string> peers{};  ///< Each one's version.
};

}  // namespace poolbench::detail
