#include "harness/explain/pool_state.hpp"

#include <algorithm>

namespace poolbench::detail {
namespace {

struct Census {
  TaskHistory::Time time{};
  int busy = 0;      // Workers with a task.
  int runnable = 0;  // Tasks that have a CPU or want one.
  int known = 0;     // Threads that have turned out to be workers.
};

// A worker that goes straight from one task to a waiting one was never free.
bool goes_straight_on(const TaskHistory& history, TaskHistory::Spot end) {
  constexpr std::chrono::microseconds kHandOver(20);
  const TaskHistory::Task* next = history.doing(end.next()).task;
  return next != nullptr && next->post && history.time(*next->post) < history.time(end) &&
         history.time(end.next()) - history.time(end) < kHandOver;
}

void add_census(const TaskHistory& history, std::size_t thread, std::vector<Census>& changes) {
  bool is_worker = false;
  bool was_busy = false;
  const std::size_t events = history.threads()[thread].size();
  for (TaskHistory::Spot spot{thread, 0}; spot.index < events; spot = spot.next()) {
    const TaskHistory::Task* task = history.doing(spot).task;
    const bool has_end = spot.index + 1 < events;
    if (task != nullptr && has_end) {
      changes.push_back({.time = history.time(spot) + history.use(spot).blocked, .runnable = 1});
      changes.push_back({.time = history.time(spot.next()), .runnable = -1});
    }
    const bool busy = task != nullptr ? was_busy || task->on_worker
                                      : was_busy && has_end && goes_straight_on(history, spot);
    if (busy == was_busy) continue;
    changes.push_back(
        {.time = history.time(spot), .busy = busy ? 1 : -1, .known = is_worker ? 0 : 1});
    is_worker = true;
    was_busy = busy;
  }
}

}  // namespace

PoolState::PoolState(const TaskHistory& history, const Recording& recording, unsigned workers,
                     unsigned cores)
    : workers_(workers),
      threads_(recording.pool_threads),
      changes_{{TaskHistory::Time::min(), Cause::waking}} {
  std::vector<Census> changes;
  for (std::size_t thread = 0; thread < history.threads().size(); ++thread) {
    add_census(history, thread, changes);
  }
  std::ranges::sort(changes, {}, &Census::time);
  Census now;
  for (const Census& change : changes) {
    now = {change.time, now.busy + change.busy, now.runnable + change.runnable,
           now.known + change.known};
    // A pool that has yet to grow has no free worker. Of its threads, some may be no workers.
    const int threads = static_cast<int>(threads_at(now.time));
    const int there = below_size(now.time) ? std::max(1, std::min(now.known, threads))
                                           : static_cast<int>(workers);
    const Cause cause = workers > 0 && now.busy >= there          ? Cause::queued
                        : now.runnable >= static_cast<int>(cores) ? Cause::preempted
                                                                  : Cause::waking;
    if (cause != changes_.back().second) changes_.emplace_back(now.time, cause);
  }
}

unsigned PoolState::threads_at(TaskHistory::Time time) const {
  if (threads_.empty()) return workers_;
  const auto next =
      std::ranges::partition_point(threads_, [&](const auto& seen) { return seen.first < time; });
  return std::min(workers_, (next == threads_.end() ? threads_.back() : *next).second);
}

std::vector<PathPiece> PoolState::between(TaskHistory::Time from, TaskHistory::Time to) const {
  std::vector<PathPiece> pieces;
  auto next =
      std::ranges::partition_point(changes_, [&](const auto& each) { return each.first <= from; });
  for (; from < to; from = pieces.back().to, ++next) {
    const Cause cause = std::prev(next)->second;
    if (next == changes_.end() || next->first >= to) {
      pieces.push_back({cause, from, to});
      break;
    }
    pieces.push_back({cause, from, next->first});
  }
  return pieces;
}

}  // namespace poolbench::detail
