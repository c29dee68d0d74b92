#include "workloads/core/event_log.hpp"

#include <sched.h>

#include "base/run_queue.hpp"

namespace poolbench::detail {

struct EventLog::Writer {
  std::uint64_t serial = 0;  // Of the log that `thread` and `chunk` belong to.
  std::size_t thread = 0;
  Chunk* chunk = nullptr;
  RunQueueClock queue;
  RunQueueClock::Reading queued;
  Clock::time_point off_cpu{};  // The clock less the thread's CPU time, when `queued` was read.
};

bool EventLog::make_room(Writer& writer) {
  if (writer.serial != serial_) {
    writer.serial = serial_;
    writer.thread = threads_++;
    writer.chunk = nullptr;
  }
  if (writer.chunk != nullptr && writer.chunk->used < Chunk::kEvents) return true;
  const std::size_t next = chunks_taken_++;
  if (next == chunks_.size()) full_since_ = Clock::now();
  if (next >= chunks_.size()) return false;
  writer.chunk = &chunks_[next];
  writer.chunk->thread = writer.thread;
  return true;
}

void EventLog::note(Event::Kind kind, std::uint64_t id, Clock::time_point due) {
  thread_local Writer writer;
  if (!make_room(writer)) return;
  const std::chrono::nanoseconds ran = thread_cpu_time();
  const Clock::time_point now = Clock::now();
  // The file costs several times as much as the clocks, and stays the same while the thread runs.
  if (now - ran - writer.off_cpu > std::chrono::microseconds(3)) {
    writer.off_cpu = now - ran;
    writer.queued = writer.queue.read().value_or(writer.queued);
  }
  const std::size_t place = writer.chunk->used.load(std::memory_order_relaxed);
  writer.chunk->events[place] = {kind,
                                 static_cast<std::int16_t>(sched_getcpu()),
                                 writer.queued.turns,
                                 id,
                                 now,
                                 ran,
                                 writer.queued.waited,
                                 due};
  writer.chunk->used.store(place + 1, std::memory_order_release);
}

std::vector<std::vector<Event>> EventLog::events() const {
  std::vector<std::vector<Event>> by_thread;
  for (const Chunk& chunk : chunks_) {
    const auto used = static_cast<std::ptrdiff_t>(chunk.used.load(std::memory_order_acquire));
    if (used == 0) continue;
    by_thread.resize(std::max(by_thread.size(), chunk.thread + 1));
    std::vector<Event>& its = by_thread[chunk.thread];
    its.insert(its.end(), chunk.events.begin(), chunk.events.begin() + used);
  }
  return by_thread;
}

std::optional<Clock::time_point> EventLog::full_since() const {
  const Clock::time_point time = full_since_;
  return time == Clock::time_point() ? std::nullopt : std::optional(time);
}

}  // namespace poolbench::detail
