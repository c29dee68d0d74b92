#include "harness/explain/critical_path.hpp"

#include <algorithm>
#include <span>

#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {
namespace {

// A stall held up a wait only if it lasted until about the end of that wait.
constexpr std::chrono::microseconds kAfterStall(300);

void append_merged(std::vector<PathPiece>& pieces, const PathPiece& piece) {
  if (piece.from >= piece.to) return;
  if (pieces.empty() || pieces.back().to < piece.from || pieces.back().cause != piece.cause ||
      pieces.back().for_lock != piece.for_lock) {
    pieces.push_back(piece);
  }
  pieces.back().to = std::max(pieces.back().to, piece.to);
}

// The stalls that begin before `to` and end after `after`.
std::span<const PathPiece> stalls_within(const std::vector<PathPiece>& stalls,
                                         TaskHistory::Time after, TaskHistory::Time to) {
  const auto first =
      std::ranges::partition_point(stalls, [&](const PathPiece& each) { return each.to <= after; });
  return {first, std::partition_point(first, stalls.end(),
                                      [&](const PathPiece& each) { return each.from < to; })};
}

TaskHistory::Time overlap(std::span<const PathPiece> stalls, TaskHistory::Time from,
                          TaskHistory::Time to) {
  TaskHistory::Time sum{};
  for (const PathPiece& each : stalls) sum += std::min(each.to, to) - std::max(each.from, from);
  return sum;
}

// For a request that its client ended: the task that this waited for.
const TaskHistory::Task* last_task(const TaskHistory& history,
                                   const TaskHistory::Request& request) {
  const TaskHistory::Task* last = nullptr;
  for (const TaskHistory::Task* task : request.tasks) {
    if (!task->start || !task->end || history.time(*task->end) > history.time(*request.finish))
      continue;
    if (last == nullptr || history.time(*last->end) < history.time(*task->end)) last = task;
  }
  return last;
}

}  // namespace

PathFinder::PathFinder(const TaskHistory& history, const PoolState& pool,
                       const std::vector<Stall>& stalls)
    : history_(history), pool_(pool) {
  std::vector<Stall> foreign = stalls;
  for (Stall& stall : foreign) stall.from += stall.own;
  std::ranges::sort(foreign, {}, &Stall::from);
  for (const Stall& stall : foreign) {
    const PathPiece piece{Cause::host, stall.from, stall.to};
    append_merged(stalls_, piece);
    if (stall.frozen) append_merged(freezes_by_cpu_[stall.cpu], piece);
  }
  count_held_up();
}

void PathFinder::count_held_up() {
  std::map<Time, int> changes;
  for (std::size_t thread = 0; thread < history_.threads().size(); ++thread) {
    for (Spot spot{thread, 0}; spot.index + 1 < history_.threads()[thread].size();
         spot = spot.next()) {
      if (history_.doing(spot).task == nullptr) continue;
      for (const PathPiece& piece : segment(spot, Role::worker)) {
        if (piece.cause != Cause::host || piece.from == piece.to) continue;
        ++changes[piece.from];
        --changes[piece.to];
      }
    }
  }
  for (const auto& [time, change] : changes)
    held_up_.push_back({time, held_up_.back().tasks + change});
}

CriticalPath PathFinder::path_of(std::uint64_t number) const {
  const TaskHistory::Request& request = history_.requests().at(number);
  const auto task_at = [&](Spot spot) {
    const TaskHistory::Task* task = history_.doing(spot).task;
    return task != nullptr && arrival_of(task->id) == number ? task : nullptr;
  };
  Pieces pieces;
  Spot at = *request.finish;
  const bool client_ended_it = task_at(at) == nullptr;
  const TaskHistory::Task* task = client_ended_it ? last_task(history_, request) : task_at(at);
  if (client_ended_it && task != nullptr) {
    const Time finished = history_.time(std::exchange(at, *task->end));
    add_beside_stalls(pieces, {Cause::waking, history_.time(at), finished}, finished - kAfterStall);
  }
  // Without any task, the client did the work itself.
  const Role first_role = task == nullptr ? Role::worker : Role::generator;
  Time rest = history_.time(at);
  for (; task != nullptr; task = task_at(at)) {
    const Time started = history_.time(*task->start);
    add_thread(pieces, at, started, rest, Role::worker);
    if (!task->post) {
      add_wait(pieces, *task, rest = request.due);
      break;
    }
    at = *task->post;
    rest = history_.time(at);
    const Time posted = task->posted ? std::min(history_.time(*task->posted), started) : rest;
    add_wait(pieces, *task, posted);
    if (task->posted) add_thread(pieces, *task->posted, rest, posted, Role::poster);
    if (!task->park) continue;
    const Time ready = std::clamp(history_.due(*task->park), history_.time(*task->park), rest);
    add_thread(pieces, at, ready, rest, Role::generator);
    at = *task->park;
    rest = history_.time(at);
    pieces.push_back({Cause::blocked, rest, ready});
  }
  add_thread(pieces, at, request.due, rest, first_role);

  std::ranges::sort(pieces, {}, &PathPiece::from);
  CriticalPath path{number};
  for (const PathPiece& piece : pieces) append_merged(path.pieces, piece);
  return path;
}

// What the thread of `last` did between two times before that event.
void PathFinder::add_thread(Pieces& pieces, Spot last, Time from, Time to, Role role) const {
  Spot spot = last;
  while (spot.index > 0 && history_.time(spot) > from) {
    spot = spot.previous();
    if (history_.time(spot) >= to) continue;
    for (PathPiece piece : segment(spot, role)) {
      piece.from = std::max(piece.from, from);
      piece.to = std::min(piece.to, to);
      pieces.push_back(piece);
    }
  }
  if (const Time first = std::min(history_.time(spot), to); first > from) {
    add_beside_stalls(pieces, {Cause::generator, from, first}, from);
  }
}

// The kernel says how much of a segment was of each kind, but not in what order. A thread usually
// sleeps, then waits for a CPU and then runs; inside post it runs, and loses its CPU to the worker
// that it woke.
PathFinder::Pieces PathFinder::segment(Spot spot, Role role) const {
  const Time from = history_.time(spot);
  const Time to = history_.time(spot.next());
  TaskHistory::Use use = history_.use(spot);
  const Time woken = from + use.blocked;
  const auto take = [](Time& part, Time most) {
    const Time taken = std::clamp(most, {}, part);
    part -= taken;
    return taken;
  };
  Time host = take(use.preempted, overlap(stalls_within(stalls_, woken, to), woken, to));
  // A CPU that stood still makes a sleep seem longer, or the work.
  Time frozen{};
  for (const Spot end : {spot, spot.next()}) {
    const auto found = freezes_by_cpu_.find(history_.event(end).cpu);
    if (found == freezes_by_cpu_.end()) continue;
    const auto freezes = stalls_within(found->second, std::max(from, woken - kAfterStall), to);
    frozen = std::max(frozen, overlap(freezes, from, to));
  }
  host += take(use.blocked, frozen - host);
  host += take(use.running, frozen - host);

  Pieces pieces;
  const auto add = [&](Cause cause, Time length, bool for_lock = false) {
    const Time start = pieces.empty() ? from : pieces.back().to;
    pieces.push_back({cause, start, start + length, for_lock});
  };
  const TaskHistory::Doing doing = history_.doing(spot);
  const Time waking = std::min(use.waking, use.preempted);
  if (role == Role::poster || doing.posting || (role == Role::generator && !doing.idle())) {
    add(Cause::posting, use.running + use.blocked + waking);
    add(Cause::host, host);
    add(Cause::preempted, use.preempted - waking);
  } else if (role == Role::generator) {
    add(Cause::generator, use.blocked);
    add(Cause::host, host);
    add(Cause::preempted, use.preempted - waking);
    add(Cause::generator, waking + use.running);
  } else {
    add(Cause::blocked, use.blocked, history_.event(spot).kind == Event::Kind::lock);
    add(Cause::host, host);
    add(Cause::preempted, use.preempted);
    add(Cause::running, use.running);
  }
  return pieces;
}

void PathFinder::add_wait(Pieces& pieces, const TaskHistory::Task& task, Time from) const {
  const Time started = history_.time(*task.start);
  // A worker that was free may have been woken, and then found no CPU.
  const TaskHistory::Use before = history_.use_before(*task.start);
  const Time without_cpu = started - (before.preempted - before.waking);
  for (const PathPiece& piece : pool_.between(from, started)) {
    if (piece.cause == Cause::queued) add_queued(pieces, piece);
    if (piece.cause == Cause::preempted) add_beside_stalls(pieces, piece, from);
    if (piece.cause != Cause::waking) continue;
    const Time middle = std::clamp(without_cpu, piece.from, piece.to);
    add_beside_stalls(pieces, {Cause::waking, piece.from, middle}, started - kAfterStall);
    add_beside_stalls(pieces, {Cause::preempted, middle, piece.to}, from);
  }
}

// A stall slows a queue by the share of the workers that it holds up.
void PathFinder::add_queued(Pieces& pieces, const PathPiece& wait) const {
  auto next = std::ranges::upper_bound(held_up_, wait.from, {}, &HeldUp::time);
  for (Time from = wait.from; from < wait.to; from = pieces.back().to) {
    const int held = std::prev(next)->tasks;
    const Time to = next == held_up_.end() ? wait.to : std::min(next++->time, wait.to);
    const int workers = std::max({static_cast<int>(pool_.threads_at(from)), held, 1});
    const Time middle = from + (to - from) * held / workers;
    pieces.push_back({Cause::host, from, middle});
    pieces.push_back({Cause::queued, middle, to});
  }
}

// Adds the piece, except for the times of stalls that lasted so long, which are the host's.
void PathFinder::add_beside_stalls(Pieces& pieces, PathPiece piece, Time lasting_until) const {
  for (const PathPiece& stall :
       stalls_within(stalls_, std::max(piece.from, lasting_until), piece.to)) {
    const Time from = std::max(stall.from, piece.from);
    pieces.push_back({piece.cause, piece.from, from});
    piece.from = std::min(stall.to, piece.to);
    pieces.push_back({Cause::host, from, piece.from});
  }
  pieces.push_back(piece);
}

}  // namespace poolbench::detail
