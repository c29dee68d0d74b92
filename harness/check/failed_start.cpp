// Sizes that make no sense, and threads that cannot start: an exception, or a pool that works.

#include <limits>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"
#include "harness/check/thread_limit.hpp"

namespace poolbench::detail::check {
namespace {

void check_error_or_working_pool(Probe& probe, unsigned workers, unsigned room) {
  const unsigned threads_before = count_threads();
  {
    const ThreadLimit limit(room);
    Counter ran(probe);
    std::unique_ptr<Pool> pool;
    if (accepted([&] { pool = probe.make(workers); })) {
      unsigned taken = 0;
      for (int i = 0; i < 4; ++i) taken += accepted([&] { pool->post(ran.task()); }) ? 1 : 0;
      ran.require(taken, "accepted tasks ran", "the pool accepts tasks although it has no worker");
      probe.destroy(*pool);
    }
  }
  if (probe.traits().keeps_threads) return;
  probe.require([&] { return count_threads() <= threads_before; }, "threads were left running");
}

void failed_start(Probe& probe) {
  probe.repeat(30ms, [&] {
    probe.set_circumstance("with 0 workers, ");
    check_error_or_working_pool(probe, 0, 3);
    probe.set_circumstance("with 4,294,967,295 workers, ");
    check_error_or_working_pool(probe, std::numeric_limits<unsigned>::max(), 3);
    probe.set_circumstance("when a thread could not start, ");
    for (unsigned room = 0; room < 6; ++room) check_error_or_working_pool(probe, 4, room);
  });
}

}  // namespace

extern const Scenario kFailedStart{
    "failed-start",
    [](const Subject& subject) {
      return subject.traits.fails_cleanly ? nullptr : "does not declare fails_cleanly";
    },
    failed_start,
    "the constructor throws without stopping and joining the threads that it has started"};

}  // namespace poolbench::detail::check
