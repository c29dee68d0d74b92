// Posts one task at a time. The gaps vary, so that posts land all along a worker's way to sleep.

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {

void check_wake_up(Probe& probe, unsigned workers, Duration budget) {
  Counter ran(probe);
  const auto pool = probe.make(workers);
  unsigned posted = 0;
  probe.repeat(budget, [&] {
    pool->post(ran.task());
    if (ran.reaches(++posted)) return probe.pause_up_to(2ms);
    pool->post([] {});
    if (ran.reaches(posted)) {
      probe.fail(
          fmt::format("lost wake-up: task {} ran only after another was posted (workers: {})",
                      posted, workers),
          "a worker goes to sleep without looking at the queue again, or post skips the signal");
    }
    probe.fail(fmt::format("task {} never ran, even after another was posted (workers: {})", posted,
                           workers),
               "the task was dropped, or the workers have ended or cannot be woken");
  });
  probe.destroy(*pool);
}

extern const Scenario kWakeUp{
    "wake-up", no_obstacle,
    [](Probe& probe) {
      for (const unsigned workers : {1U, 2U, 4U}) check_wake_up(probe, workers, 90ms);
    },
    "a wait is guarded by `if` instead of `while`, so a worker takes from an empty queue"};

}  // namespace poolbench::detail::check
