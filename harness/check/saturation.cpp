// Fills a bounded pool exactly, and then posts one task more under each policy that it has.

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

using Policy = BoundedShape::Policy;

class FullPool {
 public:
  FullPool(Probe& probe, const BoundedShape& shape, std::unique_ptr<Pool> pool)
      : probe_(probe), shape_(shape), gate_(probe), ran_(probe), pool_(std::move(pool)) {
    for (unsigned i = 0; i < shape.workers; ++i) gate_.hold(*pool_, 1);  // The queue may be tiny.
    probe.step("a post to a queue that should have room");
    for (unsigned i = 0; i < shape.capacity; ++i) {
      if (!accepted([&] { pool_->post(ran_.task()); }) || ran_.count() > 0) {
        probe.fail(fmt::format("a queue of {} was full after {} tasks", shape.capacity, i));
      }
    }
    probe.step("a post to a full pool");
  }

  void check_refusal() {
    if (accepted([&] { pool_->post(ran_.task()); })) overfilled();
    finish(0);
  }

  void check_discard() {
    pool_->post(ran_.task());
    finish(0);
  }

  void check_caller_runs() {
    pool_->post(ran_.task());
    if (ran_.count() == 0) overfilled();
    finish(1);
  }

  void check_block(bool release_by_shutdown) {
    Counter returned(probe_);
    std::atomic<bool> taken{false};
    std::jthread poster = probe_.thread([&] {
      taken = accepted([&] { pool_->post(ran_.task()); });
      returned.add();
    });
    linger();
    if (returned.count() > 0) overfilled();
    std::jthread closer;
    if (release_by_shutdown) {
      closer = probe_.thread([&] { pool_->shutdown(); });
    } else {
      gate_.open();
    }
    if (!returned.reaches(1)) {
      probe_.fail(release_by_shutdown ? "a blocked post did not return after shutdown"
                                      : "a blocked post did not return when there was room",
                  "nothing signals the posters that wait for room");
    }
    if (!release_by_shutdown) {
      if (!taken) probe_.fail("a post that should have waited for room threw");
      return expect_runs(1);
    }
    gate_.open();
    probe_.step("shutdown");
    closer.join();
    probe_.traits().drains ? expect_runs(taken ? 1 : 0) : probe_.destroy(*pool_);
  }

 private:
  [[noreturn]] void overfilled() {
    probe_.fail(fmt::format("a queue of {} took task {}", shape_.capacity, shape_.capacity + 1));
  }

  void finish(unsigned extra_runs) {
    gate_.open();
    expect_runs(extra_runs);
  }

  void expect_runs(unsigned extra_runs) {
    const unsigned expected = shape_.capacity + extra_runs;
    ran_.require(expected, "accepted tasks ran");
    linger();
    probe_.destroy(*pool_);
    if (ran_.count() > expected) overfilled();
  }

  Probe& probe_;
  BoundedShape shape_;
  Gate gate_;
  Counter ran_;
  std::unique_ptr<Pool> pool_;
};

// Returns false if the pool does not have the policy.
bool check_policy(Probe& probe, Policy policy, bool release_by_shutdown = false) {
  const BoundedShape shape{1 + probe.random(3), 1 + probe.random(8), policy};
  std::unique_ptr<Pool> pool;
  probe.step("make_bounded");
  try {
    pool = probe.subject().bounded(shape);
  } catch (const std::invalid_argument&) {
    return false;
  }
  FullPool full(probe, shape, std::move(pool));
  if (policy == Policy::abort) full.check_refusal();
  if (policy == Policy::discard) full.check_discard();
  if (policy == Policy::caller_runs) full.check_caller_runs();
  if (policy == Policy::block) full.check_block(release_by_shutdown);
  return true;
}

void saturation(Probe& probe) {
  probe.repeat(80ms, [&] {
    bool any = false;
    for (const Policy policy :
         {Policy::abort, Policy::discard, Policy::caller_runs, Policy::block}) {
      any |= check_policy(probe, policy);
    }
    if (!any)
      probe.fail("make_bounded refused every policy",
                 "it throws std::invalid_argument for a valid shape");
    if (probe.offers().shutdown) check_policy(probe, Policy::block, true);
  });
}

}  // namespace

extern const Scenario kSaturation{
    "saturation",
    [](const Subject& subject) { return subject.bounded ? nullptr : "has no make_bounded"; },
    saturation, "the test for a full queue is off by one"};

}  // namespace poolbench::detail::check
