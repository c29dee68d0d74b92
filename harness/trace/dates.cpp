#include "harness/trace/dates.hpp"

// GCC finds fault with the library's parser of seconds, which no format here reaches.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include <span>
#include <sstream>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr WideNs kSecondNs = 1e9L;

// %Y would take the 16 of "16/11/23" for a year, so the two-digit years come first.
constexpr std::array kDayFirst{"%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"};
constexpr std::array kMonthFirst{"%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"};
constexpr std::array kOneWay{"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d.%m.%y",
                             "%d.%m.%Y", "%d %b %Y",  "%d-%b-%y", "%d-%b-%Y",
                             "%d/%b/%Y", "%b %d, %Y", "%b %d %Y"};

std::optional<WideNs> parse_day(const std::string& text, std::span<const char* const> formats) {
  for (const char* format : formats) {
    std::istringstream letters(text);
    date::year_month_day day{};
    date::from_stream(letters, format, day);
    if (letters.fail() || letters.peek() != EOF || day.year() < date::year(1900)) continue;
    return date::sys_days(day).time_since_epoch().count() * 86'400.0L * kSecondNs;
  }
  return std::nullopt;
}

std::optional<int> clock_field(std::string_view digits, int most) {
  if (digits.empty() || digits.size() > 2) return std::nullopt;
  int value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value <= most ? std::optional(value) : std::nullopt;
}

// "18:17", "18:17:03.25" or "6:17:03 PM".
std::optional<WideNs> take_time_of_day(std::string_view& text) {
  auto hour = clock_field(take_digits(text), 23);
  const auto minute = take(text, ":") ? clock_field(take_digits(text), 59) : std::nullopt;
  std::optional<int> second = 0;
  WideNs fraction = 0;
  if (take(text, ":")) {
    second = clock_field(take_digits(text), 60);
    if (take(text, ".") || take(text, ",")) {
      WideNs step = kSecondNs;
      for (const char digit : take_digits(text)) fraction += (digit - '0') * (step /= 10);
    }
  }
  if (!hour || !minute || !second) return std::nullopt;
  take_space(text);
  const bool afternoon = take(text, "PM") || take(text, "pm");
  if (afternoon || take(text, "AM") || take(text, "am")) {
    if (*hour > 12) return std::nullopt;
    hour = *hour % 12 + (afternoon ? 12 : 0);
    take_space(text);
  }
  return ((*hour * 60 + *minute) * 60 + *second) * kSecondNs + fraction;
}

// "Z", "UTC", "+01", "+0100" or "GMT+01:00", as the time ahead of UTC.
std::optional<WideNs> read_zone(std::string_view text) {
  for (const char* utc : {"Z", "z", "UTC", "utc", "GMT", "gmt"}) {
    if (take(text, utc)) break;
  }
  if (text.empty()) return 0;
  const bool behind = take(text, "-");
  if (!behind && !take(text, "+")) return std::nullopt;
  const std::string_view digits = take_digits(text);
  const bool joined = digits.size() == 4;
  const auto hours = clock_field(joined ? digits.substr(0, 2) : digits, 23);
  const auto minutes = clock_field(joined            ? digits.substr(2)
                                   : take(text, ":") ? take_digits(text)
                                                     : "0",
                                   59);
  if (!hours || !minutes || !text.empty()) return std::nullopt;
  return (*hours * 60 + *minutes) * (behind ? -60 : 60) * kSecondNs;
}

// The hour is the digits before the first colon, unless they are a year: 16/Nov/2023:18:17:03.
std::size_t start_of_time(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return text.size();
  std::size_t start = colon;
  while (start > 0 && is_digit(text[start - 1])) --start;
  return colon - start == 4 ? colon + 1 : start;
}

}  // namespace

std::optional<DateAndTime> DateReader::read(std::string_view text) {
  constexpr std::size_t kLongestDate = 100;
  if (text.size() > kLongestDate) return std::nullopt;
  const std::size_t split = start_of_time(text);
  std::string_view day = text.substr(0, split);
  day = day.substr(0, day.find_last_not_of("Tt ,:") + 1);
  std::string_view rest = text.substr(split);
  const auto time = rest.empty() ? 0 : take_time_of_day(rest);
  const auto zone = read_zone(rest);
  if (!time || !zone) return std::nullopt;

  DateAndTime moment{.since_epoch = midnight(day), .has_zone = !rest.empty()};
  for (auto& reading : moment.since_epoch) {
    if (reading) *reading += *time - *zone;
  }
  if (!moment.since_epoch[0] && !moment.since_epoch[1]) return std::nullopt;
  return moment;
}

const Readings<WideNs>& DateReader::midnight(std::string_view day) {
  if (const auto found = midnights_.find(day); found != midnights_.end()) return found->second;
  const std::string text(day);
  Readings<WideNs> readings;
  readings.fill(parse_day(text, kOneWay));
  if (!readings[0]) readings = {parse_day(text, kDayFirst), parse_day(text, kMonthFirst)};
  constexpr std::size_t kMostRemembered = 4096;
  if (midnights_.size() == kMostRemembered) midnights_.clear();
  return midnights_[text] = readings;
}

}  // namespace poolbench::detail
