#include "harness/output/event_trace.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "harness/store/json.hpp"

namespace poolbench::detail {
namespace {

// The viewer groups tracks by process.
enum class TrackGroup { requests = 1, pool, host };

class EventTrace {
 public:
  explicit EventTrace(std::chrono::nanoseconds zero) : zero_(zero) {}

  struct Track {
    TrackGroup group;
    std::size_t number;
  };

  void name_group(TrackGroup group, const std::string& name) {
    add("M", "process_name", {group, 0}, zero_)["args"]["name"] = name;
  }

  // The viewer takes a thread's id to be unique across processes, and that of one to be its main.
  Track add_track(TrackGroup group, const std::string& name) {
    const Track track{group, next_track_++};
    add("M", "thread_name", track, zero_)["args"]["name"] = name;
    return track;
  }

  Json& add(const char* phase, const std::string& name, Track track,
            std::chrono::nanoseconds time) {
    Json& event = events_.emplace_back(Json::object());
    event["ph"] = phase;
    event["name"] = name;
    event["cat"] = "poolbench";
    event["pid"] = static_cast<int>(track.group);
    event["tid"] = track.number;
    event["ts"] = timestamp(time);
    return event;
  }

  Json& add_slice(const std::string& name, Track track, std::chrono::nanoseconds from,
                  std::chrono::nanoseconds to) {
    Json& event = add("X", name, track, from);
    event["dur"] = timestamp(to) - timestamp(from);
    return event;
  }

  static double microseconds(std::chrono::nanoseconds time) {
    return std::chrono::duration<double, std::micro>(time).count();
  }

  Json take_events() { return std::move(events_); }

 private:
  // Eighths of a microsecond are exact in a double, so no reader's rounding can make slices that
  // touch overlap, which the format forbids.
  [[nodiscard]] double timestamp(std::chrono::nanoseconds time) const {
    return std::floor(8 * microseconds(time - zero_)) / 8;
  }

  std::chrono::nanoseconds zero_;
  std::size_t next_track_ = 10;
  Json events_ = Json::array();
};

// The format has no negative times, and the warm-up comes before the phase.
std::chrono::nanoseconds earliest_time(const Excerpt& excerpt) {
  std::chrono::nanoseconds earliest{};
  for (const Excerpt::Task& task : excerpt.tasks) {
    earliest = std::min(earliest, task.post.value_or(task.run).from);
  }
  for (const Excerpt::Span& stall : excerpt.stalls) earliest = std::min(earliest, stall.from);
  return earliest;
}

std::map<std::size_t, EventTrace::Track> add_thread_tracks(EventTrace& trace,
                                                           const Excerpt& excerpt) {
  std::set<std::size_t> threads;
  std::set<std::size_t> workers;
  for (const Excerpt::Task& task : excerpt.tasks) {
    threads.insert({task.run.on, task.post.value_or(task.run).on});
    if (task.on_worker) workers.insert(task.run.on);
  }
  std::map<std::size_t, EventTrace::Track> tracks;
  for (const bool is_worker : {false, true}) {
    std::size_t count = 0;
    for (const std::size_t thread : threads) {
      if (workers.contains(thread) != is_worker) continue;
      const std::string name = fmt::format("{} {}", is_worker ? "worker" : "caller", ++count);
      tracks.emplace(thread, trace.add_track(TrackGroup::pool, name));
    }
  }
  return tracks;
}

void add_tasks(EventTrace& trace, const CellKey& cell, const Excerpt& excerpt) {
  const auto tracks = add_thread_tracks(trace, excerpt);
  std::size_t arrows = 0;
  for (const Excerpt::Task& task : excerpt.tasks) {
    const EventTrace::Track worker = tracks.at(task.run.on);
    Json& details = trace.add_slice(cell.workload.name().substr(0, 40), worker, task.run.from,
                                    task.run.to)["args"];
    details["request"] = arrival_of(task.id);
    details["task"] = place_of(task.id);
    details["running_us"] = EventTrace::microseconds(task.running);
    details["blocked_us"] = EventTrace::microseconds(task.blocked);
    details["preempted_us"] = EventTrace::microseconds(task.preempted);
    if (!task.post) continue;
    // Each end of an arrow binds to the slice around it, so it comes after that slice.
    const EventTrace::Track caller = tracks.at(task.post->on);
    trace.add_slice("post", caller, task.post->from, task.post->to);
    trace.add("s", "posted", caller, task.post->from)["id"] = ++arrows;
    Json& head = trace.add("f", "posted", worker, task.run.from);
    head["id"] = arrows;
    head["bp"] = "e";
  }
  for (const auto& [time, tasks] : excerpt.backlog) {
    trace.add("C", "backlog", {TrackGroup::pool, 0}, time)["args"]["tasks"] = tasks;
  }
}

}  // namespace

std::string event_trace_json(const CellKey& cell, const Excerpt& excerpt) {
  EventTrace trace(earliest_time(excerpt));
  trace.name_group(TrackGroup::requests, "The slowest requests");
  for (const CriticalPath& path : excerpt.slowest) {
    const auto track =
        trace.add_track(TrackGroup::requests, fmt::format("request {}", path.request));
    for (const PathPiece& piece : path.pieces) {
      trace.add_slice(name_of(piece.cause), track, piece.from, piece.to);
    }
  }
  trace.name_group(TrackGroup::pool, cell.name());
  add_tasks(trace, cell, excerpt);
  trace.name_group(TrackGroup::host, "Stalls of the host");
  std::map<std::size_t, EventTrace::Track> cpus;
  for (const Excerpt::Span& stall : excerpt.stalls) {
    if (!cpus.contains(stall.on)) {
      cpus.emplace(stall.on, trace.add_track(TrackGroup::host, fmt::format("CPU {}", stall.on)));
    }
    trace.add_slice("stall", cpus.at(stall.on), stall.from, stall.to);
  }
  Json json;
  json["traceEvents"] = trace.take_events();
  json["otherData"]["tasks_left_out"] = excerpt.tasks_left_out;
  return json_text(json) + '\n';
}

std::string event_trace_name(std::size_t number, const CellKey& cell) {
  const auto plain = [](std::string name) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name.substr(0, 40);
  };
  return fmt::format("{}-{}-{}-{}.trace.json", number, plain(cell.pool.name()),
                     plain(cell.workload.name()), cell.workers);
}

}  // namespace poolbench::detail
