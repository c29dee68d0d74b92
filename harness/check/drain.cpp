// Destroys a pool with a backlog whose tasks post children.

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

void drain(Probe& probe) {
  probe.ramp(90ms, 256, [&](unsigned size) {
    const unsigned workers = 1 + probe.random(4);
    Counter ran(probe);
    std::atomic<unsigned> taken{size};
    const auto pool = probe.make(workers);
    const auto post_child = [&](const Callable& child) {
      taken += accepted([&] { pool->spawn(child); }) ? 1 : 0;
      ran.add();
    };
    const Callable child = [&] { post_child(ran.task()); };
    for (unsigned i = 0; i < size; ++i) {
      // The first tasks keep a backlog for the destructor; the last posts after idle workers left.
      pool->post([&, slow = i < workers || i + 1 == size] {
        if (slow) linger();
        post_child(child);
      });
    }
    probe.destroy(*pool);
    if (ran.count() != taken) {
      probe.fail(fmt::format("{} of {} accepted tasks had run when the destructor returned",
                             ran.count(), taken.load()));
    }
  });
}

}  // namespace

extern const Scenario kDrain{
    "drain",
    [](const Subject& subject) {
      return subject.traits.drains ? nullptr : "does not declare drains";
    },
    drain,
    "workers leave at the stop flag, before the queue is empty and the last task has finished"};

}  // namespace poolbench::detail::check
