// shutdown and shutdown_now: against posts, against each other, and from a task.

#include <vector>

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

const char* needs_shutdown(const Subject& subject) {
  return subject.offers.shutdown ? needs_workers(subject) : "has no shutdown";
}

bool offer_task(Probe& probe, Pool& pool, Callable task, bool prefer_try_post) {
  if (prefer_try_post && probe.offers().try_post) return pool.try_post(std::move(task));
  return accepted([&] { pool.post(std::move(task)); });
}

void post_during_shutdown(Probe& probe) {
  probe.ramp(100ms, 512, [&](unsigned size) {
    Counter ran(probe);
    Counter taken(probe);
    const auto pool = probe.make(1 + probe.random(3));
    const auto post_some = [&](unsigned tasks, bool prefer_try_post) {
      for (; tasks > 0 && offer_task(probe, *pool, ran.task(), prefer_try_post); --tasks)
        taken.add();
    };
    {
      // A pool that does not drain may drop what it accepted just before the shutdown.
      const unsigned racing = probe.traits().drains ? size : 0;
      const std::jthread first = probe.thread([&] { post_some(racing, false); });
      const std::jthread second = probe.thread([&] { post_some(racing, true); });
      taken.require(probe.random(racing + 1), "posts to an open pool were accepted");
      probe.step("shutdown, or a post that raced with it");
      pool->shutdown();
    }
    probe.step("a post after shutdown");
    for (const bool prefer_try_post : {false, true}) post_some(1, prefer_try_post);
    probe.destroy(*pool);
    if (ran.count() != taken.count()) {
      probe.fail(fmt::format("tasks accepted around shutdown: {}; tasks that ran: {}",
                             taken.count(), ran.count()));
    }
  });
}

void check_repeated_shutdown(Probe& probe, unsigned size) {
  Counter ran(probe);
  const auto pool = probe.make(2);
  for (unsigned i = 0; i < size; ++i) {
    pool->post([&, slow = i == 0] {
      if (slow) linger();
      ran.add();
    });
  }
  probe.step("two calls of shutdown at once");
  {
    const std::jthread other = probe.thread([&] { pool->shutdown(); });
    pool->shutdown();
  }
  probe.step("a second shutdown");
  pool->shutdown();
  probe.destroy(*pool);
  if (probe.traits().drains && ran.count() != size) {
    probe.fail(fmt::format("shutdown ran {} of {} accepted tasks", ran.count(), size),
               "workers leave at the stop flag, before the queue is empty");
  }
}

// Refusing with an exception is as good as shutting down.
void check_shutdown_from_a_task(Probe& probe, bool now) {
  Counter returned(probe);
  const auto pool = probe.make(2);
  pool->post([&] {
    accepted([&] { now ? void(pool->shutdown_now()) : pool->shutdown(); });
    returned.add();
  });
  if (!returned.reaches(1)) probe.fail("a task called shutdown, which never returned");
  probe.destroy(*pool);
}

void check_discarding(Probe& probe, unsigned size) {
  Counter ran(probe);
  std::atomic<std::size_t> dropped{0};
  std::vector<std::future<void>> futures;
  const auto pool = probe.make(2);
  for (unsigned i = 0; i < size; ++i) {
    Callable task = [&, slow = i < 2] {
      if (slow) linger();
      ran.add();
    };
    probe.offers().submit ? futures.push_back(pool->submit(std::move(task)))
                          : pool->post(std::move(task));
  }
  probe.pause_up_to(2ms);
  probe.step("two calls of shutdown_now at once");
  {
    const std::jthread other = probe.thread([&] { dropped += pool->shutdown_now(); });
    dropped += pool->shutdown_now();
  }
  for (const std::future<void>& future : futures) {
    probe.require([&] { return future.wait_for(0s) == std::future_status::ready; },
                  "a future was still pending after shutdown_now",
                  "dropped tasks are kept instead of destroyed");
  }
  probe.destroy(*pool);
  if (ran.count() + dropped != size) {
    probe.fail(fmt::format("of {} accepted tasks, {} ran and shutdown_now reported {} dropped",
                           size, ran.count(), dropped.load()),
               "shutdown_now counts the queue at one moment and empties it at another");
  }
}

void shutdown_forms(Probe& probe) {
  probe.ramp(100ms, 128, [&](unsigned size) {
    check_repeated_shutdown(probe, size);
    check_shutdown_from_a_task(probe, false);
    if (!probe.offers().shutdown_now) return;
    check_shutdown_from_a_task(probe, true);
    check_discarding(probe, size + 2);
  });
}

}  // namespace

extern const Scenario kPostDuringShutdown{
    "post-during-shutdown", needs_shutdown, post_during_shutdown,
    "post does not look at the stop flag, or looks outside the lock that guards the queue"};

extern const Scenario kShutdownForms{"shutdown-forms", needs_shutdown, shutdown_forms,
                                     "a thread is joined twice, or a worker waits for itself"};

}  // namespace poolbench::detail::check
