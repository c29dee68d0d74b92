// More tasks call pthread_exit than there are workers. The pool must keep its width.

#include <pthread.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

void thread_exit(Probe& probe) {
  for (const unsigned workers : {1U, 3U}) {
    const auto pool = probe.make(workers);
    probe.set_circumstance("after tasks called pthread_exit, ");
    probe.repeat(30ms, [&] {
      Counter started(probe);
      const Callable end_thread = [&] {
        started.add();
        pthread_exit(nullptr);
      };
      for (unsigned i = 0; i <= workers; ++i) pool->post(end_thread);
      started.require(workers + 1);
      if (probe.offers().submit) {
        const std::future<void> future = pool->submit(end_thread);
        probe.require([&] { return future.wait_for(0s) == std::future_status::ready; },
                      "the future of one never became ready", "the unwinding leaks the task");
      }
      check_full_width(probe, *pool, workers);
    });
    probe.destroy(*pool);
    probe.set_circumstance("");
  }
}

}  // namespace

extern const Scenario kThreadExit{
    "thread-exit", needs_workers, thread_exit,
    "a catch (...) or a noexcept stops the unwinding, or a worker that has ended stays counted",
    &PoolTraits::survives_thread_exit};

}  // namespace poolbench::detail::check
