// A forked child has the pool's memory, none of its threads, and any lock that was held just then.

#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/descriptor.hpp"
#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

// Defined only by the sanitizers that replace malloc.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_heap_size();

namespace poolbench::detail::check {
namespace {

// The child has no watchdog and reports nothing, so it may simply wait for what it expects.
void require_in_child(Probe& probe, const std::string& act, const Callable& body) {
  const pid_t child = or_throw(fork(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(accepted(body) ? 0 : 1);
  }
  int status = 0;
  probe.require([&] { return waitpid(child, &status, WNOHANG) == child; },
                "a forked child hung when it " + act);
  if (status != 0) probe.fail("a forked child crashed or threw when it " + act);
}

void fork_beside_a_pool(Probe& probe) {
  const auto pool = probe.make(2);
  probe.repeat(80ms, [&] {
    // Keeps the pool's locks in use, or lets its workers sleep. It is not a Counter, whose progress
    // would hide a child that hangs.
    std::atomic<bool> busy{probe.random(2) == 0};
    std::jthread poster = probe.thread([&] {
      while (busy) {
        std::atomic<bool> ran{false};
        pool->post([&] { ran = true; });
        while (!ran) std::this_thread::yield();
      }
    });
    require_in_child(probe, "destroyed the pool, as exit does to a static",
                     [&] { pool->destroy(); });
    require_in_child(probe, "posted a task and waited for it", [&] {
      std::latch ran(1);
      if (accepted([&] { pool->post([&] { ran.count_down(); }); })) ran.wait();
    });
    require_in_child(probe, "used a new pool", [&] {
      std::latch ran(1);
      const auto own = probe.make(1);
      own->post([&] { ran.count_down(); });
      ran.wait();
    });
    busy = false;
    probe.step("a post in the parent, after a fork");
    poster.join();
    check_full_width(probe, *pool, 2);
  });
  probe.destroy(*pool);
}

}  // namespace

extern const Scenario kFork{
    "fork",
    [](const Subject& subject) {
      return __sanitizer_get_heap_size != nullptr
                 ? "the sanitizer cannot follow a fork with threads"
                 : needs_workers(subject);
    },
    fork_beside_a_pool, "the pool does not notice the fork, and waits for threads that are gone",
    &PoolTraits::survives_fork};

}  // namespace poolbench::detail::check
