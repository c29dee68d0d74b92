#include "base/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <set>
#include <span>
#include <sstream>

#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

struct TimeUnit {
  std::int64_t size;
  std::array<std::string_view, 9> names;  // The first is the one that is written.
};

constexpr std::array<TimeUnit, 6> kTimeUnits{{
    {3'600'000'000'000, {"h", "hr", "hrs", "hour", "hours"}},
    {60'000'000'000, {"min", "m", "mins", "minute", "minutes"}},
    {1'000'000'000, {"s", "sec", "secs", "second", "seconds"}},
    {1'000'000, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
    // The micro sign and the Greek letter in UTF-8, and the former in Windows-1252.
    {1'000,
     {"us", "\u00b5s", "\u03bcs", "\xb5s", "usec", "usecs", "micros", "microsecond",
      "microseconds"}},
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

// A count is large, so "1,500" is 1500 and a "k" may follow. For a duration or a factor, a comma
// could as well be a decimal mark.
enum class Kind { count, measure };

std::string without_separators(std::string text, Kind kind) {
  constexpr const char* kDigits = "0123456789";
  const auto digits_at = [&](std::size_t start) {
    return std::min(text.find_first_not_of(kDigits, start), text.size()) - start;
  };
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  std::size_t end = digits_at(0);
  const bool may_group = kind == Kind::count && end <= 3 && !text.starts_with('0');
  while (end > 0 && end < text.size()) {
    const std::size_t group = digits_at(end + 1);
    const bool thousands = may_group && group == 3 &&
                           std::string_view(", '").find(text[end]) != std::string_view::npos;
    if (!thousands && (text[end] != '_' || group == 0)) break;
    text.erase(end, 1);
    end += group;
  }
  return text;
}

// Every typed quantity is a number, and then a unit or nothing.
template <class Number>
std::optional<std::pair<Number, std::string>> read_quantity(std::string text, Kind kind) {
  // No-break spaces come with text that was pasted.
  for (const char* space : {"\u00a0", "\u202f"}) boost::replace_all(text, space, " ");
  const std::string clean = without_separators(boost::trim_copy(text), kind);
  Number value{};
  const auto [end, error] = std::from_chars(clean.data(), clean.data() + clean.size(), value);
  if (error != std::errc()) return std::nullopt;
  const std::string unit = boost::trim_copy(clean.substr(end - clean.data()));
  if (kind == Kind::count && unit.find_first_of("kKM") == 0) {
    // As an exponent, which keeps 1.1k whole.
    const char* power = unit[0] == 'M' ? "e6 " : "e3 ";
    return read_quantity<Number>(std::string(clean.data(), end) + power + unit.substr(1),
                                 Kind::measure);
  }
  return {{value, normalized(unit)}};
}

UsageError bad_quantity(const std::string& what, const std::string& text, const std::string& form) {
  const bool has_comma = text.find(',') != std::string::npos;
  return UsageError(fmt::format("{} must be {}{}, not '{}'", what, form,
                                has_comma ? ", with a point before any decimals" : "", text));
}

struct Suffix {
  std::string_view text;
  double divisor = 1;
};

double parse_in_range(const std::string& what, const std::string& text, Kind kind,
                      std::initializer_list<Suffix> suffixes, double least, double most,
                      const std::string& form) {
  if (auto typed = read_quantity<double>(text, kind)) {
    std::erase(typed->second, ' ');
    for (const auto& [suffix, divisor] : suffixes) {
      const double value = typed->first / divisor;
      if (typed->second == suffix && value >= least && value <= most) return value;
    }
  }
  throw bad_quantity(what, text, form);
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
  const auto typed = read_quantity<long double>(text, Kind::count);  // Exact for 64 bits.
  if (typed && typed->second.empty() && typed->first >= least && typed->first <= most &&
      typed->first == std::floor(typed->first)) {
    return static_cast<std::int64_t>(typed->first);
  }
  throw UsageError(
      fmt::format("{} must be a whole number from {} to {}, not '{}'", what, least, most, text));
}

double parse_number(const std::string& what, const std::string& text, double least, double most) {
  return parse_in_range(what, text, Kind::count, {{""}}, least, most,
                        fmt::format("a number from {} to {}", least, most));
}

double parse_rate(const std::string& what, const std::string& text, double least, double most) {
  return parse_in_range(
      what, text, Kind::count,
      {{""},
       {"/s"},
       {"/sec"},
       {"/second"},
       {"persecond"},
       {"req/s"},
       {"rps"},
       {"qps"},
       {"hz"},
       {"/min", 60},
       {"/minute", 60},
       {"rpm", 60},
       {"/h", 3600},
       {"/hour", 3600}},
      least, most, fmt::format("a rate from {} to {} a second, such as 500 or 10k/s", least, most));
}

double parse_fraction(const std::string& what, const std::string& text, double least, double most) {
  return parse_in_range(
      what, text, Kind::measure, {{""}, {"%", 100}}, least, most,
      fmt::format("from {} to {}, or from {:g}% to {:g}%", least, most, 100 * least, 100 * most));
}

double parse_factor(const std::string& what, const std::string& text, double least, double most) {
  return parse_in_range(what, text, Kind::measure, {{""}, {"x"}, {"\u00d7"}, {"%", 100}}, least,
                        most, fmt::format("a number from {} to {}", least, most));
}

double parse_percent(const std::string& what, const std::string& text, double most) {
  return parse_in_range(what, text, Kind::measure, {{"%", 100}}, 0, most / 100,
                        fmt::format("a percentage from 0% to {}%", most));
}

std::vector<unsigned> parse_counts(const std::string& what, const std::string& text,
                                   unsigned most) {
  std::set<unsigned> counts;
  for (std::string item : split_list(what, text)) {
    for (const char* dash : {"..", "\u2013", " -", "- "}) boost::replace_all(item, dash, "-");
    std::istringstream words(item);
    for (std::string word; words >> word;) {
      const std::size_t dash = word.find('-', 1);
      const auto first = parse_integer(what, word.substr(0, dash), 1, most);
      const auto last =
          dash == std::string::npos ? first : parse_integer(what, word.substr(dash + 1), 1, most);
      if (last < first)
        throw UsageError(fmt::format("{}: the range '{}' runs backwards", what, word));
      for (auto count = first; count <= last; ++count) counts.insert(count);
    }
  }
  return {counts.begin(), counts.end()};
}

bool parse_switch(const std::string& what, const std::string& text) {
  const std::string word = normalized(text);
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  return parse_name<bool>(what, text, std::array{"off", "on"});
}

std::optional<long double> read_time_unit(std::string_view name) {
  return find_unit(std::span(kTimeUnits).subspan(2), name);
}

std::optional<long double> read_duration(const std::string& text) {
  const auto typed = read_quantity<long double>(text, Kind::measure);
  if (typed && typed->first == 0 && typed->second.empty()) return 0;
  const auto unit = typed ? find_unit(kTimeUnits, typed->second) : std::nullopt;
  return unit ? std::optional(typed->first * *unit) : std::nullopt;
}

std::chrono::nanoseconds parse_duration(const std::string& what, const std::string& text,
                                        std::chrono::nanoseconds least,
                                        std::chrono::nanoseconds most) {
  const std::optional<long double> exact = read_duration(text);
  if (!exact) {
    throw bad_quantity(what, text,
                       "a duration with a unit (ns, us, ms, s, min or h), such as 200ms");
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
