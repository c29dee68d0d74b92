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

// %Y would take the 16 of "16/11/23" for a year, so the two-digit years come first.
constexpr std::array kDayFirst{"%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"};
constexpr std::array kMonthFirst{"%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"};
constexpr std::array kOneWay{"%Y-%m-%d", "%Y/%m/%d",     "%Y.%m.%d",   "%d.%m.%y", "%d.%m.%Y",
                             "%d %b %Y", "%d-%b-%y",     "%d-%b-%Y",   "%d/%b/%Y", "%b %d, %Y",
                             "%b %d %Y", "%a, %d %b %Y", "%a %b %d %Y"};

std::optional<WideNs> parse_day(const std::string& text, std::span<const char* const> formats) {
  for (const char* format : formats) {
    std::istringstream letters(text);
    date::year_month_day day{};
    date::from_stream(letters, format, day);
    if (letters.fail() || letters.peek() != EOF || day.year() < date::year(1900)) continue;
    return date::sys_days(day).time_since_epoch().count() * kDayNs;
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

struct Zone {
  WideNs ahead = 0;  // Of UTC.
  std::string_view unknown{};
};

// Many names, such as CST and IST, mean different zones in different countries.
Zone named_zone(std::string_view name) {
  constexpr auto kHoursAhead = std::to_array<std::pair<std::string_view, int>>({{"WET", 0},
                                                                                {"WEST", 1},
                                                                                {"BST", 1},
                                                                                {"CET", 1},
                                                                                {"CEST", 2},
                                                                                {"EET", 2},
                                                                                {"EEST", 3},
                                                                                {"EST", -5},
                                                                                {"EDT", -4},
                                                                                {"MST", -7},
                                                                                {"MDT", -6},
                                                                                {"PST", -8},
                                                                                {"PDT", -7},
                                                                                {"JST", 9},
                                                                                {"AEST", 10},
                                                                                {"AEDT", 11},
                                                                                {"NZST", 12},
                                                                                {"NZDT", 13}});
  for (const auto& [known, hours] : kHoursAhead) {
    if (name == known) return {hours * 3600 * kSecondNs};
  }
  return name == "CDT" ? Zone{3600 * kSecondNs, "CST"} : Zone{0, name};
}

// "Z", "UTC", "CET", "Europe/Paris", "+01", "+0100" or "GMT+01:00". An offset may be followed by
// the zone's name, as Go, Java and JavaScript print it.
std::optional<Zone> read_zone(std::string_view text) {
  const std::size_t whole = text.size();
  for (const char* utc : {"Z", "z", "UTC", "utc", "GMT", "gmt"}) {
    if (take(text, utc)) break;
  }
  if (text.empty() || (text.size() < whole && text.starts_with('['))) return Zone();
  if (text.size() == whole && whole >= 3 && whole <= 5 &&
      std::ranges::all_of(text, [](char letter) { return letter >= 'A' && letter <= 'Z'; })) {
    return named_zone(text);
  }
  if (text.find('/') != std::string_view::npos && !has_digit(text)) return Zone{0, text};
  const bool behind = take(text, "-");
  if (!behind && !take(text, "+")) return std::nullopt;
  const std::string_view digits = take_digits(text);
  const bool joined = digits.size() == 4;
  const auto hours = clock_field(joined ? digits.substr(0, 2) : digits, 23);
  const auto minutes = clock_field(joined            ? digits.substr(2)
                                   : take(text, ":") ? take_digits(text)
                                                     : "0",
                                   59);
  if (!hours || !minutes || (!text.empty() && text.find_first_of(" [") != 0)) return std::nullopt;
  return Zone{(*hours * 60 + *minutes) * (behind ? -60 : 60) * kSecondNs};
}

// The hour is the digits before the first colon, unless they are a year: 16/Nov/2023:18:17:03.
std::size_t start_of_time(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return text.size();
  std::size_t start = colon;
  while (start > 0 && is_digit(text[start - 1])) --start;
  return colon - start == 4 ? colon + 1 : start;
}

// As `date` prints it: Wed Mar 13 10:00:00 CET 2024.
bool ends_with_year(std::string_view text) {
  return text.size() > 5 && text[text.size() - 5] == ' ' &&
         std::ranges::all_of(text.substr(text.size() - 4), is_digit);
}

}  // namespace

std::optional<DateAndTime> DateReader::read(std::string_view text) {
  constexpr std::size_t kLongestDate = 100;
  if (text.size() > kLongestDate) return std::nullopt;
  if (text.ends_with(']') && take(text, "[")) text.remove_suffix(1);
  const std::size_t split = start_of_time(text);
  std::string_view day = text.substr(0, split);
  day = day.substr(0, day.find_last_not_of("Tt ,:@_") + 1);
  std::string_view rest = text.substr(split);
  std::string day_and_year;
  if (split > 0 && ends_with_year(rest)) {
    day = day_and_year.append(day).append(rest.substr(rest.size() - 5));
    rest.remove_suffix(5);
  }
  const auto time = rest.empty() ? 0 : take_time_of_day(rest);
  const auto zone = read_zone(rest);
  if (!time || !zone) return std::nullopt;

  // Without a day, "17:04" could be minutes and seconds.
  if (split == 0 && std::ranges::count(text.substr(0, text.size() - rest.size()), ':') < 2)
    return std::nullopt;

  DateAndTime moment{split == 0 ? Readings<WideNs>{0, 0} : midnight(day), split > 0, !rest.empty(),
                     zone->unknown};
  for (auto& reading : moment.since_epoch) {
    if (reading) *reading += *time - zone->ahead;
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

WideNs Midnights::place(WideNs time_of_day) {
  const WideNs hours = (time_of_day - last_.value_or(time_of_day)) / (3600 * kSecondNs);
  last_ = time_of_day;
  // A step back over midnight is a row that is a little out of order, so it must be a small one.
  const int crossing = hours < -12 ? 1 : hours > 22 ? -1 : 0;
  days_ += crossing;
  crossed_ = crossed_ || crossing != 0;
  fell_by_hours_ = fell_by_hours_ || (hours < -2 && crossing == 0);
  if (crossed_ && fell_by_hours_) {
    throw BadField(
        "has no date, and the rows are too far out of order to tell its day; sort them, or add "
        "dates");
  }
  return days_ * kDayNs + time_of_day;
}

}  // namespace poolbench::detail
