// The threads of this process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace poolbench::detail {

/// A listing of the folder can skip a live thread while another one ends, but its count of links,
/// one for each thread and two of its own, is exact.
inline unsigned count_threads() { return std::filesystem::hard_link_count("/proc/self/task") - 2; }

/// The kernel's ids of this process's threads.
inline std::vector<pid_t> list_threads() {
  std::vector<pid_t> threads;
  for (const auto& folder : std::filesystem::directory_iterator("/proc/self/task")) {
    threads.push_back(std::stoi(folder.path().filename()));
  }
  return threads;
}

/// The clock that pthread_getcpuclockid would give, if the thread's handle were known.
inline clockid_t cpu_clock_of(pid_t thread) { return ~thread * 8 + 6; }

}  // namespace poolbench::detail
