// Makes and destroys pools as fast as it can: empty, busy, and just finished.

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

enum class Moment { empty, busy, just_finished };

void churn(Probe& probe) {
  // Static, because the tasks that this scenario looks for outlive everything else.
  static std::atomic<unsigned> pools_destroyed{0};
  static std::atomic<unsigned> finished{0};
  const unsigned threads_before = count_threads();

  const auto one_pool = [&] {
    const auto moment = static_cast<Moment>(probe.random(3));
    const unsigned tasks = moment == Moment::empty ? 0 : 1 + probe.random(4);
    const bool slow = moment == Moment::busy && probe.random(8) == 0;
    const auto pool = probe.make(1 + probe.random(4));
    finished = 0;
    for (unsigned i = 0; i < tasks; ++i) {
      pool->post([&probe, slow, number = pools_destroyed.load()] {
        if (slow) std::this_thread::sleep_for(200us);
        if (pools_destroyed > number) {
          probe.fail("a task ran after its pool had been destroyed",
                     "the destructor does not join the workers");
        }
        ++finished;
      });
    }
    if (moment == Moment::just_finished || probe.traits().destroy_only_when_idle) {
      probe.require([&] { return finished == tasks; }, "a task posted to a new pool never ran",
                    "a worker that is still starting misses the signal");
    }
    probe.pause_up_to(100us);
    probe.destroy(*pool);
    ++pools_destroyed;
  };
  // A slow pool gets up to four times as long to reach the same count.
  for (int part = 0; part < 4 && pools_destroyed < 2000; ++part) probe.repeat(170ms, one_pool);

  if (probe.traits().keeps_threads) return;
  if (!probe.await([&] { return count_threads() <= threads_before; })) {
    probe.fail(fmt::format("{} threads outlived their pools", count_threads() - threads_before),
               "the destructor detaches or forgets threads that never end");
  }
}

}  // namespace

extern const Scenario kChurn{"churn", no_obstacle, churn, kMissedStop};

}  // namespace poolbench::detail::check
