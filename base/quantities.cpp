#include "base/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <span>

#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

struct TimeUnit {
  std::int64_t size;
  std::array<std::string_view, 7> names;  // The first is the one that is written.
};

constexpr std::array<TimeUnit, 6> kTimeUnits{{
    {3'600'000'000'000, {"h"}},
    {60'000'000'000, {"min", "m"}},
    {1'000'000'000, {"s", "sec", "secs", "second", "seconds"}},
    {1'000'000, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
    {1'000, {"us", "\u00b5s", "\u03bcs", "usec", "usecs", "micros", "microseconds"}},
    {1, {"ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds"}},
}};

std::optional<long double> find_unit(std::span<const TimeUnit> units, std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const auto& [size, names] : units) {
    for (const std::string_view known : names) {
      if (name.size() == known.size() && boost::iequals(name, known)) return size;
    }
  }
  return std::nullopt;
}

// Every typed quantity is a number, and then a unit or nothing.
template <class Number>
std::optional<std::pair<Number, std::string>> read_quantity(const std::string& text) {
  const std::string clean = normalized(text);
  Number value{};
  const auto [end, error] = std::from_chars(clean.data(), clean.data() + clean.size(), value);
  if (error != std::errc()) return std::nullopt;
  return {{value, normalized(clean.substr(end - clean.data()))}};
}

template <class Number>
Number parse_in_range(const std::string& what, const std::string& text, Number least, Number most,
                      const char* noun, const char* unit = "") {
  const auto typed = read_quantity<Number>(text);
  if (typed && typed->second == unit && typed->first >= least && typed->first <= most) {
    return typed->first;
  }
  throw UsageError(fmt::format("{} must be {} from {}{} to {}{}, not '{}'", what, noun, least, unit,
                               most, unit, text));
}

// Each suffix stands for a thousand of the one before.
std::string three_digits(double value, std::span<const char* const> suffixes) {
  std::size_t scale = 0;
  for (; value >= 999.5 && scale + 1 < suffixes.size(); ++scale) value /= 1000;
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}", value, decimals, suffixes[scale]);
}

}  // namespace

std::int64_t parse_integer(const std::string& what, const std::string& text, std::int64_t least,
                           std::int64_t most) {
  return parse_in_range(what, text, least, most, "a whole number");
}

double parse_number(const std::string& what, const std::string& text, double least, double most) {
  return parse_in_range(what, text, least, most, "a number");
}

double parse_percent(const std::string& what, const std::string& text, double most) {
  return parse_in_range(what, text, 0.0, most, "a percentage", "%") / 100;
}

std::optional<long double> read_time_unit(std::string_view name) {
  return find_unit(std::span(kTimeUnits).subspan(2), name);
}

std::optional<long double> read_duration(const std::string& text) {
  const auto typed = read_quantity<long double>(text);
  if (typed && typed->first == 0 && typed->second.empty()) return 0;
  const auto unit = typed ? find_unit(kTimeUnits, typed->second) : std::nullopt;
  return unit ? std::optional(typed->first * *unit) : std::nullopt;
}

std::chrono::nanoseconds parse_duration(const std::string& what, const std::string& text,
                                        std::chrono::nanoseconds least,
                                        std::chrono::nanoseconds most) {
  const std::optional<long double> exact = read_duration(text);
  if (!exact) {
    throw UsageError(fmt::format(
        "{} must be a duration with a unit (ns, us, ms, s, min or h), such as 200ms, not '{}'",
        what, text));
  }
  const long double count = std::round(*exact);
  if (*exact >= 0 && count >= least.count() && count <= most.count()) {
    return std::chrono::nanoseconds(static_cast<std::int64_t>(count));
  }
  throw UsageError(fmt::format("{} must be a duration from {} to {}, not '{}'", what,
                               spell_duration(least), spell_duration(most), text));
}

std::string spell_duration(std::chrono::nanoseconds duration) {
  for (const auto& unit : kTimeUnits) {
    if (duration.count() != 0 && duration.count() % unit.size == 0) {
      return fmt::format("{}{}", duration.count() / unit.size, unit.names[0]);
    }
  }
  return "0s";
}

std::string show_ns(double nanoseconds) {
  return three_digits(nanoseconds, std::array{" ns", " µs", " ms", " s"});
}

std::string show_count(double count) { return three_digits(count, std::array{"", "k", "M", "G"}); }

}  // namespace poolbench::detail
