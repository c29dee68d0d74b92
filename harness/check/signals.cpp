// A program blocks SIGTERM only after making its pool, and waits for it. No worker may take it.

#include <unistd.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

void signals(Probe& probe) {
  static std::atomic<bool> taken_by_the_pool{false};
  std::signal(SIGTERM, [](int) { taken_by_the_pool = true; });
  probe.repeat(40ms, [&] {
    const unsigned workers = 1 + probe.random(3);
    const auto pool = probe.make(workers);
    Gate gate(probe);
    gate.hold(*pool, workers);  // Some pools start their threads on demand.
    const sigset_t term = mask_signal(SIG_BLOCK, SIGTERM);
    kill(getpid(), SIGTERM);
    linger();
    // On a busy machine that may be too short. A worker takes a signal before it runs anything
    // else.
    gate.open();
    Gate again(probe);
    again.hold(*pool, workers);
    const timespec at_once{};
    probe.require([&] { return taken_by_the_pool || sigtimedwait(&term, nullptr, &at_once) > 0; },
                  "a SIGTERM vanished");
    if (taken_by_the_pool) probe.fail("a thread of the pool took a SIGTERM meant for sigwait");
    mask_signal(SIG_UNBLOCK, SIGTERM);
    again.open();
    probe.destroy(*pool);
  });
}

}  // namespace

extern const Scenario kSignals{"signals", needs_workers, signals,
                               "a thread keeps the signal mask of the thread that started it",
                               &PoolTraits::blocks_signals};

}  // namespace poolbench::detail::check
