// An nginx access log. A line is written when its request ends.
#include <fmt/format.h>

#include <cmath>

#include "harness/trace/dates.hpp"
#include "harness/trace/field_text.hpp"
#include "harness/trace/log_format.hpp"
#include "harness/trace/raw_tasks.hpp"

namespace poolbench::detail {
namespace {

// The sum of "0.012, 0.030 : 0.001". A server that gave no time has "-", and with escape=json a
// request that needed none has nothing.
std::optional<WideNs> sum_of_seconds(std::string_view list) {
  WideNs total = 0;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find_first_of(",:"));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (trimmed(item) == "-") continue;
    const auto seconds = read_amount(trimmed(item), '.');
    if (!seconds || seconds->number < 0) return std::nullopt;
    total += seconds->number * kSecondNs;
  }
  return total;
}

// nginx gives each time three decimals, so one at the end of a line shows whether it is whole.
bool ends_inside_a_time(std::string_view line, const LogFormat::Values& values) {
  for (const auto variable :
       {LogFormat::msec, LogFormat::request_time, LogFormat::upstream_response_time}) {
    const std::string_view time = values[variable];
    if (time.end() != line.end() || time.ends_with('-')) continue;
    return time.size() < 4 || time[time.size() - 4] != '.';
  }
  return false;
}

class LogReader {
 public:
  explicit LogReader(const TraceSource& source)
      // Many servers add a few variables to the combined format.
      : format_(source.log_format.empty() ? kCombinedFormat + std::string("$more")
                                          : source.log_format),
        clock_(format_.has(LogFormat::msec)           ? LogFormat::msec
               : format_.has(LogFormat::time_iso8601) ? LogFormat::time_iso8601
                                                      : LogFormat::time_local),
        has_duration_(format_.has(LogFormat::request_time)),
        has_wait_(format_.has(LogFormat::upstream_response_time)) {
    const auto uses = [&](const char* role, LogFormat::Variable variable) {
      if (format_.has(variable))
        raw.account.columns.emplace_back(role, fmt::format("${}", LogFormat::kNames.at(variable)));
    };
    uses("end", clock_);
    uses("duration", LogFormat::request_time);
    uses("wait", LogFormat::upstream_response_time);
  }

  /// False if the line is not of the format.
  bool add(std::string_view line, bool may_be_cut) {
    LogFormat::Values values;
    if (!format_.match(line, values)) return false;
    if (may_be_cut && ends_inside_a_time(line, values)) return false;
    const auto end = read_clock_value(values[clock_]);
    const auto duration = sum_of_seconds(values[LogFormat::request_time]);
    const auto wait = sum_of_seconds(values[LogFormat::upstream_response_time]);
    if (!end || !duration || !wait || std::max({std::abs(*end), *duration, *wait}) > kFarthestNs)
      return false;
    raw.stamps.emplace_back(std::llrint(*end));
    if (has_duration_) raw.duration.emplace_back(std::llrint(*duration));
    if (has_wait_) raw.wait.emplace_back(std::llrint(*wait));
    return true;
  }

  RawTasks raw{.stamps_are_ends = true, .stamps_are_clock_times = true};

 private:
  std::optional<WideNs> read_clock_value(std::string_view text) {
    if (clock_ == LogFormat::msec) return sum_of_seconds(text);
    const auto date = dates_.read(text);
    return date ? date->since_epoch[0] : std::nullopt;
  }

  LogFormat format_;
  LogFormat::Variable clock_;
  bool has_duration_;
  bool has_wait_;
  DateReader dates_;
};

}  // namespace

RawTasks read_nginx(Input& input, const TraceSource& source) {
  LogReader log(source);
  auto& warnings = log.raw.account.warnings;
  const bool is_combined = source.log_format.empty();
  bool has_more = false;
  for (LineReader lines(input); lines.next();) {
    if (trimmed(lines.text()).empty()) continue;
    const std::size_t count = log.raw.stamps.size();
    check_room_for_task(count, input);
    const bool may_be_cut = lines.unfinished() && count > 0;
    if (log.add(lines.text(), may_be_cut)) {
      has_more =
          has_more || (is_combined && count == 0 &&
                       (!lines.text().ends_with('"') || std::ranges::count(lines.text(), '"') > 6));
    } else if (may_be_cut) {
      warnings.push_back(
          fmt::format("Left out of the trace: line {}, which is cut short.", lines.number()));
    } else {
      const std::string fault = fmt::format(
          "{}: {} does not match {}", place_in(input, lines.number()), in_quotes(lines.text(), 160),
          is_combined ? "nginx's combined format; give the server's own with --log-format"
                      : "--log-format");
      if (count == 0) throw WrongFormat(fault);
      throw UsageError(fault);
    }
  }
  if (log.raw.stamps.empty()) throw UsageError(input.name() + " is empty");
  if (has_more) {
    warnings.emplace_back(
        "The log's lines go on after the combined format. If they hold $request_time or "
        "$upstream_response_time, give the server's log_format with --log-format.");
  }
  return std::move(log.raw);
}

}  // namespace poolbench::detail
