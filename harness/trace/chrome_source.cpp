// Chrome's trace events: a complete event (X), or a begin (B) and its end (E), is a task.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/text.hpp"
#include "harness/trace/field_text.hpp"
#include "harness/trace/json_records.hpp"
#include "harness/trace/name_counts.hpp"
#include "harness/trace/raw_tasks.hpp"

namespace poolbench::detail {
namespace {

class EventReader {
 public:
  EventReader(Input& input, const std::string& span) : input_(input), span_(span) {}

  RawTasks read() {
    const RecordShape shape{{"", ".traceEvents"}, {kKeys.begin(), kKeys.end()}};
    raw_.account.warnings = read_records(input_, shape, [&](Event event) { add(event); });
    if (names_.size() == 0)
      throw WrongFormat(input_.name() + " has no trace events of the phases X, or B and E");
    if (span_.empty() && names_.size() > 1) {
      throw UsageError(
          fmt::format("{} has events of several names; {}", input_.name(), names_.choices()));
    }
    if (raw_.stamps.empty()) {
      throw UsageError(fmt::format("{} has no finished event{}; {}", input_.name(),
                                   span_.empty() ? "" : " called " + in_quotes(span_),
                                   names_.choices()));
    }
    for (const auto& [thread, stack] : open_)
      unfinished_ += std::ranges::count(stack, true, &Begun::chosen);
    if (unfinished_ > 0)
      raw_.account.warnings.push_back(fmt::format("Left out of the trace: {} that did not end.",
                                                  counted(unfinished_, "event")));
    raw_.account.columns = {{"arrival", "ts"}, {"duration", "dur, or from B to E"}};
    if (!has_cpu_) raw_.cpu = Schedule();
    if (has_cpu_) raw_.account.columns.emplace_back("cpu", "tdur, or tts from B to E");
    return std::move(raw_);
  }

 private:
  enum Key : std::size_t { name, ph, ts, dur, tts, tdur, pid, tid };
  static constexpr std::array kKeys{"name", "ph", "ts", "dur", "tts", "tdur", "pid", "tid"};
  static constexpr std::size_t kMostOpen = 1'000'000;
  using Event = std::span<const std::string>;

  struct Begun {
    bool chosen;
    WideNs time;
    std::optional<WideNs> thread_time;
  };

  // The format counts in microseconds, whatever its displayTimeUnit says.
  static std::optional<WideNs> time_of(Event event, Key key) {
    if (event[key].empty() && key == ts) throw BadField("an event has no ts");
    if (event[key].empty()) return std::nullopt;
    const auto amount = read_amount(event[key], '.');
    if (!amount || amount->unit || std::abs(amount->number) > kFarthestNs / 1000) {
      throw BadField(fmt::format("the {} {} is no time in microseconds", kKeys.at(key),
                                 in_quotes(event[key])));
    }
    return amount->number * 1000;
  }

  void add(Event event) {
    const char phase = event[ph].size() == 1 ? event[ph][0] : ' ';
    if (phase == 'E') return end(event);
    if (phase != 'X' && phase != 'B') return;
    names_.add(event[name]);
    const bool chosen = span_.empty() ? names_.size() == 1 : event[name] == span_;
    if (phase == 'B') {
      if (++open_count_ > kMostOpen)
        throw BadField(
            fmt::format("more than the limit of {} events have begun and not ended", kMostOpen));
      open_[thread_of(event)].push_back({chosen, *time_of(event, ts), time_of(event, tts)});
    } else if (chosen && event[dur].empty()) {
      ++unfinished_;
    } else if (chosen) {
      add_task(*time_of(event, ts), *time_of(event, dur), time_of(event, tdur));
    }
  }

  // An end needs no name: it closes the thread's latest begin. A trace may start between the two.
  void end(Event event) {
    const auto thread = open_.find(thread_of(event));
    if (thread == open_.end()) return;
    const Begun begun = thread->second.back();
    thread->second.pop_back();
    --open_count_;
    if (thread->second.empty()) open_.erase(thread);
    const WideNs length = *time_of(event, ts) - begun.time;
    if (length < 0)
      throw BadField(
          "an E event is earlier than its B; those of one thread must be in order of time");
    const auto thread_time = time_of(event, tts);
    if (begun.chosen)
      add_task(begun.time, length,
               begun.thread_time && thread_time ? std::optional(*thread_time - *begun.thread_time)
                                                : std::nullopt);
  }

  void add_task(WideNs start, WideNs length, std::optional<WideNs> cpu) {
    if (length < 0 || cpu.value_or(0) < 0) throw BadField("an event has a negative duration");
    check_room_for_task(raw_.stamps.size(), input_);
    raw_.stamps.emplace_back(std::llrint(start));
    raw_.duration.emplace_back(std::llrint(std::min(length, kFarthestNs)));
    raw_.cpu.emplace_back(cpu ? std::llrint(std::min(*cpu, kFarthestNs))
                              : RawTasks::kUnknown.count());
    has_cpu_ = has_cpu_ || cpu;
  }

  static std::pair<std::size_t, std::size_t> thread_of(Event event) {
    return {std::hash<std::string>()(event[pid]), std::hash<std::string>()(event[tid])};
  }

  Input& input_;
  const std::string& span_;
  RawTasks raw_;
  NameCounts names_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Begun>> open_;
  std::size_t open_count_ = 0;
  std::size_t unfinished_ = 0;
  bool has_cpu_ = false;
};

}  // namespace

RawTasks read_chrome(Input& input, const TraceSource& source) {
  return EventReader(input, source.span).read();
}

}  // namespace poolbench::detail
