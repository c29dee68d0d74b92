// Two ways in which a pool's destructor comes to run on one of its own workers.

#include <cstdlib>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

const char* needs_busy_destruction(const Subject& subject) {
  return subject.traits.destroy_only_when_idle ? "declares destroy_only_when_idle"
                                               : needs_workers(subject);
}

// A process exits once, so this has one iteration.
void exit_from_task(Probe& probe) {
  static Counter past_the_pool(probe);
  // Registered before the pool is made, so it runs after the pool's destructor. It holds up the
  // exit, which would end the process without a finding.
  std::atexit([] {
    past_the_pool.add();
    while (true) pause();
  });
  static const auto pool = probe.make(1 + probe.random(3));
  static std::latch posted(1);
  probe.repeat(0ms, [&] {
    pool->post([] {
      posted.wait();
      std::exit(0);
    });
    for (unsigned others = probe.random(8); others > 0; --others) {
      probe.step("post");
      pool->post(linger);
    }
    posted.count_down();
    probe.require([] { return past_the_pool.count() > 0; },
                  "a task called exit, and the destructor of its static pool never returned");
  });
}

void last_owner(Probe& probe) {
  probe.ramp(80ms, 64, [&](unsigned size) {
    const unsigned threads_before = count_threads();
    Counter ran(probe);
    Counter destroyed(probe);
    Gate gate(probe);
    Pool* pool = probe.make(1 + probe.random(3)).release();
    std::shared_ptr<Pool> owner(pool, [&](const Pool* last) {
      delete last;
      destroyed.add();
    });
    // The task lets go either while it runs, or when its captures are destroyed.
    pool->post([owner = std::move(owner), wait = gate.task(), early = probe.random(2)]() mutable {
      wait();
      if (early != 0) owner.reset();
    });
    const unsigned backlog = probe.traits().drains ? size : 0;
    for (unsigned i = 0; i < backlog; ++i) pool->post(ran.task());
    gate.open();
    if (!destroyed.reaches(1)) probe.fail("a task destroyed its pool, which never returned");
    ran.require(backlog, "tasks ran after a task destroyed their pool",
                "a pool that is destroyed by its own worker forgets its queue");
    probe.require([&] { return probe.traits().keeps_threads || count_threads() <= threads_before; },
                  "threads were left running after a task destroyed their pool",
                  "the workers are detached, and never told to end");
  });
}

constexpr const char* kJoinsItself =
    "the destructor joins, or waits for, the worker that it runs on";

}  // namespace

extern const Scenario kExitFromTask{"exit-from-task", needs_busy_destruction, exit_from_task,
                                    kJoinsItself, &PoolTraits::ends_from_task};

extern const Scenario kLastOwner{"last-owner", needs_busy_destruction, last_owner, kJoinsItself,
                                 &PoolTraits::ends_from_task};

}  // namespace poolbench::detail::check
