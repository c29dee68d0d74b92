// The order in which one worker takes a backlog.

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

void check_backlog_order(Probe& probe, Pool& pool, unsigned size, bool with_priorities) {
  Gate gate(probe);
  Counter ran(probe);
  std::vector<int> priorities(size);
  std::vector<unsigned> started(size);
  std::atomic<unsigned> next{0};
  gate.hold(pool, 1);
  for (unsigned i = 0; i < size; ++i) {
    const Callable task = [&, i] {
      started.at(next++) = i;
      ran.add();
    };
    priorities[i] = with_priorities ? static_cast<int>(probe.random(3)) : 0;
    with_priorities ? pool.post_with_priority(priorities[i], task) : pool.post(task);
  }
  gate.open();
  ran.require(size);
  const auto wrong = std::ranges::adjacent_find(started, [&](unsigned earlier, unsigned later) {
    return std::pair(-priorities[earlier], earlier) > std::pair(-priorities[later], later);
  });
  if (wrong == started.end()) return;
  if (priorities[wrong[0]] != priorities[wrong[1]]) {
    probe.fail(fmt::format("a task of priority {} started before one of priority {}",
                           priorities[wrong[0]], priorities[wrong[1]]),
               "the comparison of priorities is reversed, or they are ignored");
  }
  probe.fail(fmt::format("task {} started before task {}{}", wrong[0] + 1, wrong[1] + 1,
                         with_priorities ? " of the same priority" : ""));
}

// The reposting task reports no progress, so it cannot renew the patience for ever.
void check_no_starvation(Probe& probe, Pool& pool) {
  Counter reposting(probe);
  Counter finished(probe);
  std::atomic<bool> outsider_ran{false};
  const Callable repost = [&] { outsider_ran ? finished.add() : pool.spawn(repost); };
  pool.post([&] {
    pool.spawn(repost);
    reposting.add();
  });
  reposting.require(1);
  pool.post([&] {
    outsider_ran = true;
    finished.add();
  });
  if (!finished.reaches(2)) {
    probe.fail("a task that reposts itself kept an outside task from ever running",
               "a worker always prefers its own queue, and never looks at outside posts");
  }
}

void order(Probe& probe) {
  const auto pool = probe.make(1);
  probe.ramp(80ms, 512, [&](unsigned size) {
    if (probe.traits().keeps_order) check_backlog_order(probe, *pool, size + 1, false);
    if (probe.offers().priorities) check_backlog_order(probe, *pool, size + 7, true);
    if (probe.traits().never_starves) check_no_starvation(probe, *pool);
  });
  probe.destroy(*pool);
}

}  // namespace

extern const Scenario kOrder{
    "order",
    [](const Subject& subject) {
      return subject.traits.keeps_order || subject.traits.never_starves || subject.offers.priorities
                 ? needs_workers(subject)
                 : "promises no order";
    },
    order, "the queue is a stack, or a heap that does not break ties by arrival"};

}  // namespace poolbench::detail::check
