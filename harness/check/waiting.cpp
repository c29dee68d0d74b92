// wait_idle, with one caller and with several.

#include <vector>

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

const char* needs_wait_idle(const Subject& subject) {
  return subject.offers.wait_idle ? needs_workers(subject) : "has no wait_idle";
}

// The queue is empty for most of this task's life, and its child's.
Callable slow_family(Pool& pool, Counter& ran, bool slow) {
  return [&pool, &ran, slow] {
    if (slow) std::this_thread::sleep_for(500us);
    pool.spawn([&ran, slow] {
      if (slow) std::this_thread::sleep_for(500us);
      ran.add();
    });
    ran.add();
  };
}

void wait_for_idle(Probe& probe) {
  for (const unsigned workers : {1U, 4U}) {
    const auto pool = probe.make(workers);
    probe.repeat(60ms, [&] {
      probe.step("wait_idle on an empty pool");
      pool->wait_idle();
      Counter ran(probe);
      const unsigned families = 1 + probe.random(3);
      probe.step("a post after wait_idle");
      for (unsigned i = 0; i < families; ++i)
        pool->post(slow_family(*pool, ran, probe.random(2) == 0));
      ran.require(probe.random(families + 1));
      probe.pause_up_to(100us);
      probe.step("wait_idle");
      pool->wait_idle();
      if (const unsigned count = ran.count(); count != 2 * families) {
        probe.fail(fmt::format("wait_idle returned when {} of {} tasks had finished", count,
                               2 * families));
      }
    });
    probe.destroy(*pool);
  }
}

void several_waiters(Probe& probe) {
  constexpr unsigned kWaiters = 4;
  const auto pool = probe.make(2);
  probe.repeat(80ms, [&] {
    Gate gate(probe);
    Counter waiting(probe);
    Counter returned(probe);
    gate.hold(*pool, 1);
    probe.step("wait_idle");
    std::vector<std::jthread> waiters(kWaiters);
    for (std::jthread& waiter : waiters) {
      waiter = probe.thread([&] {
        waiting.add();
        pool->wait_idle();
        returned.add();
      });
    }
    waiting.require(kWaiters, "waiters started");
    probe.pause_up_to(2ms);
    if (returned.count() > 0) {
      probe.fail("wait_idle returned while a task was running", "it looks only at the queue");
    }
    gate.open();
    returned.require(kWaiters, "callers of wait_idle returned");
  });
  probe.destroy(*pool);
}

}  // namespace

extern const Scenario kWaitIdle{
    "wait-idle", needs_wait_idle, wait_for_idle,
    "wait_idle miscounts the running tasks, misses its signal, or ends the pool"};

extern const Scenario kSeveralWaiters{
    "several-waiters", needs_wait_idle, several_waiters,
    "the last task wakes one waiter instead of all, or the first waiter resets a shared flag"};

}  // namespace poolbench::detail::check
