// OpenTelemetry spans in OTLP's JSON. They come in no order, so they are linked up at the end.
#include <fmt/format.h>

#include <charconv>
#include <deque>

#include "base/random.hpp"
#include "harness/trace/field_text.hpp"
#include "harness/trace/json_records.hpp"
#include "harness/trace/name_counts.hpp"
#include "harness/trace/raw_tasks.hpp"

namespace poolbench::detail {
namespace {

// Ids are hex in either letter case. 0 stands for none.
std::uint64_t hash_of_id(std::string_view id) {
  std::uint64_t hash = 0;
  for (const unsigned char letter : id) hash = (hash ^ (letter | 0x20)) * 0x100000001b3;
  return id.empty() ? 0 : draw(hash, 0);
}

struct Span {
  std::uint64_t trace : 61;
  std::uint64_t is_server : 1;
  std::uint64_t is_client : 1;
  std::uint64_t is_chosen : 1;
  std::uint64_t id;
  std::uint64_t parent;
  std::int64_t start;
  std::int64_t end;

  [[nodiscard]] auto key() const { return std::tuple(std::uint64_t{trace}, id, start); }
};

class SpanReader {
 public:
  SpanReader(Input& input, const std::string& span) : input_(input), span_(span) {}

  RawTasks read() {
    // The second is what exporters called it before version 1 of the protocol.
    const RecordShape shape{
        {".resourceSpans.scopeSpans.spans", ".resourceSpans.instrumentationLibrarySpans.spans"},
        {kKeys.begin(), kKeys.end()}};
    raw_.account.warnings = read_records(input_, shape, [&](Record record) { add(record); });
    if (names_.size() == 0) throw WrongFormat(input_.name() + " has no spans under resourceSpans");
    if (chosen_ == 0) {
      throw UsageError(fmt::format(
          "{} has no {}; {}", input_.name(),
          span_.empty() ? "server spans" : "span called " + in_quotes(span_), names_.choices()));
    }
    link_traces();
    raw_.account.columns = {{"arrival", "startTimeUnixNano"}, {"end", "endTimeUnixNano"}};
    if (has_waits_) raw_.account.columns.emplace_back("wait", "client spans");
    if (!has_waits_) raw_.wait = Schedule();
    if (nested_ > 0) {
      raw_.account.warnings.push_back(
          fmt::format("{} of the trace's {} tasks were called by other tasks, as when it holds "
                      "several services. "
                      "--span NAME picks the spans of one name.",
                      nested_, raw_.stamps.size()));
    }
    return std::move(raw_);
  }

 private:
  enum Key : std::size_t { trace_id, span_id, parent_id, name, kind, start, end };
  static constexpr std::array kKeys{
      "traceId", "spanId", "parentSpanId", "name", "kind", "startTimeUnixNano", "endTimeUnixNano"};
  static constexpr std::size_t kMostSpans = 80'000'000;
  static constexpr int kDeepestSpan = 1000;
  using Record = std::span<const std::string>;

  struct Call {
    const Span* task;
    std::int64_t start;
    std::int64_t end;
    auto operator<=>(const Call&) const = default;
  };

  static std::int64_t time_of(Record record, Key key) {
    const std::string& text = record[key];
    std::int64_t time = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), time);
    if (error == std::errc() && *rest == '\0' && time >= 0 && time <= kFarthestNs) return time;
    throw BadField(
        fmt::format("the span {} has {}", in_quotes(record[name]),
                    text.empty() ? fmt::format("no {}", kKeys.at(key))
                                 : fmt::format("the {} {}, which is no whole number of nanoseconds",
                                               kKeys.at(key), in_quotes(text))));
  }

  void add(Record record) {
    if (chosen_ == 0) names_.add(record[name]);
    // The protocol asks for numbers, but protobuf's own writers give names.
    const bool is_server = record[kind] == "2" || record[kind] == "SPAN_KIND_SERVER";
    const bool is_client = record[kind] == "3" || record[kind] == "SPAN_KIND_CLIENT";
    if (record[kind].size() > 1 && !record[kind].starts_with("SPAN_KIND_"))
      throw BadField(fmt::format("the span {} has the kind {}, where OTLP has a number from 0 to 5",
                                 in_quotes(record[name]), in_quotes(record[kind])));
    const bool is_chosen = span_.empty() ? is_server : record[name] == span_;
    if (is_server && !is_chosen) return;  // What it calls is no wait of a task's.
    if (spans_.size() == kMostSpans)
      throw BadField(
          fmt::format("there are more than the limit of {} million spans", kMostSpans / 1'000'000));
    Span span{hash_of_id(record[trace_id]) >> 3,
              is_server,
              is_client,
              is_chosen,
              hash_of_id(record[span_id]),
              hash_of_id(record[parent_id]),
              0,
              0};
    if (is_chosen || is_client) {
      span.start = time_of(record, start);
      span.end = time_of(record, end);
      if (span.end < span.start)
        throw BadField(fmt::format("the span {} ends before it starts", in_quotes(record[name])));
    }
    if (is_chosen) ++chosen_;
    if (is_chosen && is_server) check_room_for_task(chosen_servers_++, input_);
    spans_.push_back(span);
  }

  // A client and a server often give their spans one name, and then the server's is meant.
  [[nodiscard]] bool is_task(const Span& span) const {
    return span.is_chosen && (span.is_server || chosen_servers_ == 0);
  }

  void link_traces() {
    std::sort(spans_.begin(), spans_.end(),
              [](const Span& a, const Span& b) { return a.key() < b.key(); });
    std::vector<Span> trace;
    for (; !spans_.empty(); spans_.pop_front()) {
      const Span& span = spans_.front();
      if (!trace.empty() && trace.back().trace != span.trace) {
        add_tasks(trace);
        trace.clear();
      }
      // An exporter that tries again may deliver a span twice.
      if (trace.empty() || span.id == 0 || trace.back().key() != span.key()) trace.push_back(span);
    }
    add_tasks(trace);
  }

  // The nearest task above `span`, or null.
  [[nodiscard]] const Span* task_above(const Span& span, const std::vector<Span>& trace) const {
    std::uint64_t id = span.parent;
    for (int depth = 0; depth < kDeepestSpan; ++depth) {
      const auto parent = std::ranges::lower_bound(trace, id, {}, &Span::id);
      if (id == 0 || parent == trace.end() || parent->id != id) return nullptr;
      if (is_task(*parent)) return &*parent;
      id = parent->parent;
    }
    throw UsageError(
        fmt::format("{}: spans are their own parents, or are nested deeper than the limit of {}",
                    input_.name(), kDeepestSpan));
  }

  void add_tasks(const std::vector<Span>& trace) {
    calls_.clear();
    for (const Span& span : trace) {
      const Span* task = is_task(span) || span.is_client ? task_above(span, trace) : nullptr;
      if (task != nullptr && is_task(span)) ++nested_;
      if (task != nullptr && span.is_client) calls_.push_back({task, span.start, span.end});
    }
    has_waits_ = has_waits_ || !calls_.empty();
    std::sort(calls_.begin(), calls_.end());
    auto call = calls_.begin();
    for (const Span& task : trace) {
      if (!is_task(task)) continue;
      // Calls that overlap count once, and only while the task lasts.
      std::int64_t wait = 0;
      for (std::int64_t covered = task.start; call != calls_.end() && call->task == &task; ++call) {
        const std::int64_t until = std::max(covered, std::min(call->end, task.end));
        wait += std::max<std::int64_t>(until - std::max(covered, call->start), 0);
        covered = until;
      }
      check_room_for_task(raw_.stamps.size(), input_);
      raw_.stamps.emplace_back(task.start);
      raw_.duration.emplace_back(task.end - task.start);
      raw_.wait.emplace_back(wait);
    }
  }

  Input& input_;
  const std::string& span_;
  RawTasks raw_{.stamps_are_clock_times = true};
  NameCounts names_;
  std::deque<Span> spans_;  // Grows and shrinks without a second copy.
  std::vector<Call> calls_;
  std::size_t chosen_ = 0;
  std::size_t chosen_servers_ = 0;
  std::size_t nested_ = 0;
  bool has_waits_ = false;
};

}  // namespace

RawTasks read_otlp(Input& input, const TraceSource& source) {
  return SpanReader(input, source.span).read();
}

}  // namespace poolbench::detail
