// What a task captured is destroyed once, promptly, and where it is free to use the pool.

#include <memory>

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

// Counts its live copies. The address tells a live object from the bytes of a dead one.
class Tracked {
 public:
  Tracked(Probe& probe, std::atomic<int>& live) : probe_(probe), live_(live) { ++live_; }
  Tracked(const Tracked& other) : Tracked(other.probe_, other.live_) {}
  Tracked& operator=(const Tracked&) = delete;
  ~Tracked() {
    if (self_.exchange(nullptr) != this) {
      probe_.fail("a capture was destroyed twice", "a task is copied as bytes, or freed twice");
    }
    --live_;
  }

 private:
  Probe& probe_;
  std::atomic<int>& live_;
  std::atomic<const Tracked*> self_{this};
};

void check_captures_die(Probe& probe, Pool& pool, unsigned size) {
  std::atomic<int> live{0};
  Counter ran(probe);
  for (unsigned i = 0; i < size; ++i)
    pool.post([&ran, tracked = Tracked(probe, live)] { ran.add(); });
  ran.require(size);
  if (!probe.await([&] { return live == 0; })) {
    probe.fail(fmt::format("captures still alive after their tasks had run: {}", live.load()),
               "a worker or a queue slot keeps its last task until the next one arrives");
  }
}

void check_destructor_may_post(Probe& probe, Pool& pool) {
  Counter steps(probe);
  std::shared_ptr<void> capture(nullptr, [&](void*) {
    pool.post(steps.task());
    steps.add();
  });
  pool.post([capture = std::move(capture)] {});
  if (!steps.reaches(2)) probe.fail("a post from the destructor of a capture never got through");
}

void captures(Probe& probe) {
  for (const unsigned workers : {1U, 3U}) {
    const auto pool = probe.make(workers);
    probe.ramp(40ms, 256, [&](unsigned size) {
      check_captures_die(probe, *pool, size);
      check_destructor_may_post(probe, *pool);
    });
    probe.destroy(*pool);
  }
}

}  // namespace

extern const Scenario kCaptures{"captures", no_obstacle, captures,
                                "tasks are destroyed while the queue's lock is held"};

}  // namespace poolbench::detail::check
