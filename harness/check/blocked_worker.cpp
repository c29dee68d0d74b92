// While one worker is blocked, the others must be able to reach every task that is waiting.

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

void check_awaited_child(Probe& probe, Pool& pool, bool use_spawn) {
  Counter finished(probe);
  std::latch child_ran(1);
  pool.post([&] {
    const Callable child = [&] {
      child_ran.count_down();
      finished.add();
    };
    use_spawn ? pool.spawn(child) : pool.post(child);
    child_ran.wait();
    finished.add();
  });
  if (!finished.reaches(2)) {
    probe.fail("a task waited for its child, and no idle worker ran that child");
  }
}

// The tasks pile up while every worker is held, which tempts a worker to claim them as a batch.
void check_tasks_behind_a_long_one(Probe& probe, Pool& pool, unsigned workers, unsigned size) {
  Gate all(probe);
  Gate long_task(probe);
  Counter ran(probe);
  all.hold(pool, workers);
  const unsigned long_place = probe.random(size);
  for (unsigned i = 0; i < size; ++i) {
    if (i == long_place) pool.post(long_task.task());
    pool.post(ran.task());
  }
  all.open();
  ran.require(size, "short tasks ran while a long one held one worker");
  long_task.open();
}

void blocked_worker(Probe& probe) {
  for (const unsigned workers : {2U, 4U}) {
    const auto pool = probe.make(workers);
    probe.ramp(50ms, 64, [&](unsigned size) {
      for (const bool use_spawn : {false, true}) {
        probe.pause_up_to(1ms);
        check_awaited_child(probe, *pool, use_spawn);
      }
      check_tasks_behind_a_long_one(probe, *pool, workers, size);
    });
    probe.destroy(*pool);
  }
}

}  // namespace

extern const Scenario kBlockedWorker{
    "blocked-worker", needs_workers, blocked_worker,
    "tasks wait in a worker's own slot, queue or batch, from which no other worker takes them"};

}  // namespace poolbench::detail::check
