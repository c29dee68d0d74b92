#include "harness/trace/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/clocks.hpp"
#include "base/files.hpp"
#include "base/usage_error.hpp"
#include "harness/trace/csv_reader.hpp"
#include "harness/trace/field_reader.hpp"
#include "harness/trace/field_text.hpp"
#include "harness/trace/layout.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {
namespace {

constexpr int kLongestSpanDays = 366;
constexpr WideNs kDayNs = 86'400e9L;

void check_row(const CsvReader& row, const TraceLayout& layout, const std::string& file) {
  const auto fields = row.fields();
  if (row.misquoted()) {
    throw UsageError(fmt::format(
        "{}, line {}, column {}: a quote is out of place, or is not closed within {} MiB", file,
        row.line(), fields.size() + 1, kLongestRow >> 20));
  }
  for (std::size_t index = layout.header.size(); index < fields.size(); ++index) {
    if (fields[index].empty()) continue;
    throw UsageError(fmt::format(
        "{}, line {}, column {}: {} is beyond the header's last column; a field that holds the "
        "separator needs quotes",
        file, row.line(), index + 1, in_quotes(fields[index])));
  }
}

// In the file's order, with arrivals as the file gives them.
Trace read_tasks(const std::string& file, const TraceLayout& layout, FieldReader& reader) {
  Trace trace;
  const std::array times{&trace.due, &trace.cpu, &trace.wait};
  CsvReader rows(file, layout.separator);
  while (rows.next()) {
    // Joined files repeat their header.
    if (rows.line() <= layout.header_line || std::ranges::equal(rows.fields(), layout.header)) {
      continue;
    }
    check_row(rows, layout, file);
    if (trace.due.size() == kMostArrivals) {
      throw UsageError(
          fmt::format("{}, line {}: the trace has more than the limit of {} million rows", file,
                      rows.line(), kMostArrivals / 1'000'000));
    }
    for (std::size_t role = 0; role < times.size(); ++role) {
      if (!layout.columns[role]) continue;
      times[role]->push_back(reader.read(rows.fields(), rows.line(), role));
    }
  }
  if (trace.due.empty()) {
    throw UsageError(
        fmt::format("{}: no rows follow the header on line {}", file, layout.header_line));
  }
  return trace;
}

// One column at a time, to keep the peak of memory low. Ties keep the file's order.
void sort_by_arrival(Trace& trace) {
  if (std::ranges::is_sorted(trace.due)) return;
  std::vector<std::pair<std::chrono::nanoseconds, std::size_t>> order(trace.due.size());
  for (std::size_t row = 0; row < order.size(); ++row) order[row] = {trace.due[row], row};
  std::sort(order.begin(), order.end());
  Schedule spare = std::move(trace.due);
  for (Schedule* times : {&trace.cpu, &trace.wait}) {
    if (times->empty()) continue;
    for (std::size_t i = 0; i < order.size(); ++i) spare[i] = (*times)[order[i].second];
    times->swap(spare);
  }
  for (std::size_t i = 0; i < order.size(); ++i) spare[i] = order[i].first;
  trace.due = std::move(spare);
}

void start_at_zero(Schedule& due, const TraceSource& source) {
  const auto first = due.front();
  const WideNs days = (WideNs(due.back().count()) - WideNs(first.count())) / kDayNs;
  if (days > kLongestSpanDays) {
    throw UsageError(
        fmt::format("{}: the arrivals span {:.0f} days, and the limit is {}; look for a wrong unit "
                    "or a stray row",
                    source.file, std::ceil(days), kLongestSpanDays));
  }
  if (days / source.speed > kLongestSpanDays) {
    throw UsageError(fmt::format("{}: at --speed {} the replay would last more than {} days",
                                 source.file, source.speed, kLongestSpanDays));
  }
  for (auto& time : due) {
    time = std::chrono::nanoseconds(std::llrint(WideNs((time - first).count()) / source.speed));
  }
}

}  // namespace

Trace load_trace(const TraceSource& source) {
  if (!std::isfinite(source.speed) || source.speed <= 0) {
    throw UsageError(fmt::format("--speed must be a number above 0, not {}", source.speed));
  }
  const TraceLayout layout = find_layout(source);
  FieldReader reader(source.file, layout);
  Trace trace = read_tasks(source.file, layout, reader);
  if (reader.must_read_again()) {
    trace = {};  // Frees the first reading before the second grows.
    trace = read_tasks(source.file, layout, reader);
  }
  sort_by_arrival(trace);
  start_at_zero(trace.due, source);
  return trace;
}

TraceFacts describe_trace(const TraceSource& source, const Trace& trace) {
  const auto bytes = [](const Schedule& times) {
    return std::string_view(reinterpret_cast<const char*>(times.data()),
                            std::span(times).size_bytes());
  };
  return {source, trace.due.size(), to_seconds(trace.due.back()),
          fingerprint({bytes(trace.due), "cpu", bytes(trace.cpu), "wait", bytes(trace.wait)})};
}

}  // namespace poolbench::detail
