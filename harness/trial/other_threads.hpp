#pragma once

#include <chrono>
#include <ctime>
#include <vector>

namespace poolbench::detail {

/// The threads that a process had before its first pool: its own, and any that the workload
/// started. They may end at any time. Only one thread may use this.
class OtherThreads {
 public:
  OtherThreads();

  /// For a later thread of the harness.
  void add(pid_t thread);

  /// How many are still there.
  unsigned count();
  /// Their CPU time, where one that has ended keeps the time that was last seen.
  std::chrono::nanoseconds cpu_time();

 private:
  struct Watched {
    clockid_t clock;
    std::chrono::nanoseconds used{};
  };

  std::vector<Watched> threads_;
};

}  // namespace poolbench::detail
