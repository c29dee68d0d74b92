// Threads are counted by the kernel, so a pool's own figures cannot hide one that never ends.

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

std::unique_ptr<Pool> make_resizing(Probe& probe, const ResizingShape& shape) {
  probe.step("make_resizing");
  std::unique_ptr<Pool> pool = probe.subject().resizing(shape);
  probe.step("post");
  return pool;
}

void check_grows_and_shrinks(Probe& probe, const ResizingShape& shape) {
  const unsigned fewest = count_threads() + shape.min;
  const auto pool = make_resizing(probe, shape);
  // This includes threads that run no tasks, and workers that a lazy pool has yet to start.
  const unsigned at_minimum = count_threads() + (count_threads() < fewest ? shape.min : 0);
  probe.repeat(60ms, [&] {
    Gate gate(probe);
    for (unsigned i = 0; i < shape.max; ++i) pool->post(gate.task());
    gate.arrived().require(shape.max, "blocking tasks started",
                           "the pool stops growing before its maximum");
    {
      // From another thread, because a pool at its maximum may make the poster wait.
      const std::jthread poster = probe.thread([&, extra = gate.task()] { pool->post(extra); });
      std::this_thread::sleep_for(2 * shape.delay);
      if (gate.arrived().count() > shape.max) {
        probe.fail(fmt::format("the pool grew past its maximum of {}", shape.max),
                   "the test for the maximum is off by one");
      }
      gate.open();
    }
    if (!probe.await([&] { return count_threads() <= at_minimum; })) {
      probe.fail(fmt::format("the idle pool kept {} threads above its minimum",
                             count_threads() - at_minimum),
                 "the keep-alive is compared in the wrong unit, or idle workers never look at it");
    }
    std::this_thread::sleep_for(2 * shape.delay);
    if (count_threads() < fewest) {
      probe.fail(fmt::format("the pool shrank below its minimum of {}", shape.min),
                 "several workers decide to retire before any of them is subtracted");
    }
  });
  probe.destroy(*pool);
}

void check_posts_at_expiry(Probe& probe) {
  const ResizingShape shape{.min = 0, .max = 2, .delay = 1ms};
  Counter ran(probe);
  unsigned posted = 0;
  const auto pool = make_resizing(probe, shape);
  probe.repeat(150ms, [&] {
    pool->post(ran.task());
    if (!ran.reaches(++posted)) probe.fail("with a minimum of 0, a task never ran");
    std::this_thread::sleep_for(shape.delay * (70 + probe.random(50)) / 100);
  });
  probe.destroy(*pool);
}

}  // namespace

extern const Scenario kResizing{
    "resizing",
    [](const Subject& subject) { return subject.resizing ? nullptr : "has no make_resizing"; },
    [](Probe& probe) {
      check_grows_and_shrinks(probe, {.min = 2, .max = 5, .delay = 10ms});
      check_posts_at_expiry(probe);
    },
    "a worker retires just after it was counted on, or handed a task"};

}  // namespace poolbench::detail::check
