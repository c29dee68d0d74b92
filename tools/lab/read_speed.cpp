// `read-speed`: the time and memory that reading a trace takes, in each format.
#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>

#include <fstream>

#include "base/clocks.hpp"
#include "base/quantities.hpp"
#include "base/random.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/output/text_table.hpp"
#include "harness/trace/trace.hpp"

namespace poolbench::detail {
namespace {

struct MadeTask {
  std::uint64_t number;
  std::uint64_t start_us;
  std::uint64_t cpu_us;
  std::uint64_t wait_us;

  [[nodiscard]] std::uint64_t end_us() const { return start_us + cpu_us + wait_us; }
};

std::string as_csv_row(const MadeTask& task) {
  const std::uint64_t second = task.start_us / 1'000'000;
  return fmt::format("{},2024-03-13T{:02}:{:02}:{:02}.{:06}Z,{},{:.3f}\n", task.number,
                     second / 3600 % 24, second / 60 % 60, second % 60, task.start_us % 1'000'000,
                     task.cpu_us, static_cast<double>(task.wait_us) / 1e3);
}

constexpr const char* kTimedLogFormat =
    R"($remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent )"
    R"("$http_referer" "$http_user_agent" $msec $request_time $upstream_response_time)";

std::string as_log_line(const MadeTask& task) {
  const auto seconds = [](std::uint64_t us) {
    return fmt::format("{}.{:03}", us / 1'000'000, us / 1000 % 1000);
  };
  return fmt::format(
      R"log(192.0.2.7 - - [13/Mar/2024:10:00:00 +0000] "GET /items/{} HTTP/1.1" 200 5120 "-" )log"
      R"log("Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0" {} {} {})log"
      "\n",
      task.number, seconds(task.end_us()), seconds(task.cpu_us + task.wait_us),
      seconds(task.wait_us));
}

// A server span and a client span, each with two attributes.
std::string as_spans(const MadeTask& task) {
  const auto span = [&](int kind, std::uint64_t start_us) {
    return fmt::format(
        R"({{"traceId":"{0:016x}{0:016x}","spanId":"{1:016x}","parentSpanId":"{2:016x}",)"
        R"("name":"GET /items","kind":{3},"startTimeUnixNano":"{4}000","endTimeUnixNano":"{5}000",)"
        R"("attributes":[{{"key":"http.request.method","value":{{"stringValue":"GET"}}}},)"
        R"({{"key":"http.response.status_code","value":{{"intValue":"200"}}}}],"status":{{}}}})",
        draw(4, task.number), draw(kind, task.number), draw(kind - 1, task.number), kind, start_us,
        task.end_us());
  };
  return fmt::format(R"({{"resourceSpans":[{{"scopeSpans":[{{"spans":[{},{}]}}]}}]}})"
                     "\n",
                     span(3, task.start_us + task.cpu_us), span(2, task.start_us));
}

std::string as_event(const MadeTask& task) {
  return fmt::format(
      R"({{"name":"task","cat":"pool","ph":"X","pid":1,"tid":{},"ts":{},"dur":{},"tdur":{},)"
      R"("args":{{"number":{}}}}},)"
      "\n",
      task.number % 8, task.start_us, task.cpu_us + task.wait_us, task.cpu_us, task.number);
}

struct MadeSource {
  TraceFormat format;
  const char* start;
  std::string (*spell)(const MadeTask&);
};

// 1,000 tasks a second, a little out of order. Returns the size.
double write_source(const MadeSource& made, std::uint64_t tasks, const Descriptor& file) {
  std::string text = made.start;
  double bytes = 0;
  for (std::uint64_t i = 0; i < tasks; ++i) {
    text += made.spell({i, 1'710'324'000'000'000 + 1000 * i + draw(1, i) % 5000, draw(2, i) % 500,
                        draw(3, i) % 9000});
    if (text.size() < 1 << 20 && i + 1 < tasks) continue;
    file.write_all(text, "writing a trace");
    bytes += static_cast<double>(text.size());
    text.clear();
  }
  return bytes;
}

// Since the last call.
double peak_memory_bytes() {
  double kilobytes = 0;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  std::ofstream("/proc/self/clear_refs") << "5";
  return 1024 * kilobytes;
}

int measure_reading(std::uint64_t tasks) {
  TextTable table{{"format", "file", "time", "memory", ""}};
  bool fast = true;
  for (const MadeSource& made :
       {MadeSource{TraceFormat::csv, "id,timestamp,cpu_us,wait_ms\n", as_csv_row},
        {TraceFormat::nginx, "", as_log_line},
        {TraceFormat::otlp, "", as_spans},
        {TraceFormat::chrome, "[", as_event}}) {
    const Descriptor file(or_throw(memfd_create("source", MFD_CLOEXEC), "memfd_create"));
    const double bytes = write_source(made, tasks, file);
    malloc_trim(0);
    peak_memory_bytes();
    const Clock::time_point start = Clock::now();
    const std::size_t count =
        load_trace({.file = fmt::format("/proc/self/fd/{}", file.get()),
                    .format = made.format,
                    .log_format = made.format == TraceFormat::nginx ? kTimedLogFormat : ""})
            .due.size();
    const double seconds = to_seconds(Clock::now() - start);
    if (count != tasks) throw std::runtime_error(fmt::format("{} tasks were read", count));
    const bool in_time = seconds < 5e-6 * static_cast<double>(tasks);
    table.push_back({kTraceFormatNames.at(static_cast<std::size_t>(made.format)),
                     show_count(bytes) + "B", show_ns(1e9 * seconds),
                     show_count(peak_memory_bytes()) + "B", in_time ? "in time" : "SLOW"});
    fast = fast && in_time;
  }
  fmt::print("Reading {} tasks. The aim is under 5 s for each million.\n\n{}",
             show_count(static_cast<double>(tasks)), align_table(table, 1));
  return fast ? kExitFine : kExitFinding;
}

Action declare_read_speed(CLI::App& app) {
  return [flags = FlagSet(
              app,
              std::to_array<FlagHelp>(
                  {{"tasks", "N",
                    "1M by default. The files are kept in memory, at up to 750 bytes a task"}}))] {
    Flags typed = flags.values();
    return measure_reading(
        parse_integer("--tasks", take_flag(typed, "tasks", "1M"), 1000, kMostArrivals));
  };
}

const bool kReadSpeedAdded =
    add_command({"read-speed", 34, "Time the reading of each format of trace", declare_read_speed});

}  // namespace
}  // namespace poolbench::detail
