#include "harness/trial/other_threads.hpp"

#include "base/clocks.hpp"
#include "base/threads.hpp"

namespace poolbench::detail {

OtherThreads::OtherThreads() {
  for (const pid_t thread : list_threads()) add(thread);
}

void OtherThreads::add(pid_t thread) { threads_.push_back({cpu_clock_of(thread)}); }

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
