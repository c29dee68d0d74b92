#include "harness/trial/other_threads.hpp"

#include <filesystem>

#include "base/clocks.hpp"

namespace poolbench::detail {

OtherThreads::OtherThreads() {
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    // The clock that pthread_getcpuclockid would give, if the thread's handle were known.
    threads_.push_back({~std::stoi(thread.path().filename()) * 8 + 6});
  }
}

unsigned OtherThreads::count() {
  unsigned alive = 0;
  for (Watched& thread : threads_) {
    if (clock_getres(thread.clock, nullptr) != 0) continue;
    thread.used = std::max(thread.used, read_clock(thread.clock));
    ++alive;
  }
  return alive;
}

std::chrono::nanoseconds OtherThreads::cpu_time() {
  count();
  std::chrono::nanoseconds total{};
  for (const Watched& thread : threads_) total += thread.used;
  return total;
}

}  // namespace poolbench::detail
