#include "base/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <span>
#include <string_view>

#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

struct ScaleUnit {
  std::string_view name;
  std::int64_t size;
};

// Largest first. Where sizes repeat, the first name is the one that is written.
constexpr std::array<ScaleUnit, 9> kTimeUnits{{{"h", 3'600'000'000'000},
                                               {"min", 60'000'000'000},
                                               {"m", 60'000'000'000},
                                               {"s", 1'000'000'000},
                                               {"ms", 1'000'000},
                                               {"us", 1'000},
                                               {"\u00b5s", 1'000},
                                               {"\u03bcs", 1'000},
                                               {"ns", 1}}};

template <class Number>
Number parse_in_range(const std::string& what, const std::string& text, Number least, Number most,
                      const char* noun) {
  const std::string clean = normalized(text);
  Number value{};
  const auto [end, error] = std::from_chars(clean.data(), clean.data() + clean.size(), value);
  const bool in_range = value >= least && value <= most;  // False for NaN.
  if (error != std::errc() || end != clean.data() + clean.size() || !in_range) {
    throw UsageError(
        fmt::format("{} must be {} from {} to {}, not '{}'", what, noun, least, most, text));
  }
  return value;
}

// Each suffix stands for a thousand of the one before.
std::string three_digits(double value, std::span<const char* const> suffixes) {
  std::size_t scale = 0;
  for (; value >= 999.5 && scale + 1 < suffixes.size(); ++scale) value /= 1000;
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}", value, decimals, suffixes[scale]);
}

}  // namespace

std::string normalized(const std::string& text) {
  return boost::to_lower_copy(boost::trim_copy(text));
}

std::int64_t parse_integer(const std::string& what, const std::string& text, std::int64_t least,
                           std::int64_t most) {
  return parse_in_range(what, text, least, most, "a whole number");
}

double parse_number(const std::string& what, const std::string& text, double least, double most) {
  return parse_in_range(what, text, least, most, "a number");
}

std::chrono::nanoseconds parse_duration(const std::string& what, const std::string& text,
                                        std::chrono::nanoseconds least,
                                        std::chrono::nanoseconds most) {
  const std::string clean = normalized(text);
  long double value = 0;
  const auto [end, error] = std::from_chars(clean.data(), clean.data() + clean.size(), value);
  const std::string suffix = normalized(clean.substr(end - clean.data()));
  for (const auto& unit : kTimeUnits) {
    const bool bare_zero = suffix.empty() && value == 0;
    if (error != std::errc() || (suffix != unit.name && !bare_zero)) continue;
    const long double count = std::round(value * unit.size);
    if (value >= 0 && count >= least.count() && count <= most.count()) {
      return std::chrono::nanoseconds(static_cast<std::int64_t>(count));
    }
    throw UsageError(fmt::format("{} must be a duration from {} to {}, not '{}'", what,
                                 spell_duration(least), spell_duration(most), text));
  }
  throw UsageError(fmt::format(
      "{} must be a duration with a unit (ns, us, ms, s, min or h), such as 200ms, not '{}'", what,
      text));
}

std::string spell_duration(std::chrono::nanoseconds duration) {
  for (const auto& unit : kTimeUnits) {
    if (duration.count() != 0 && duration.count() % unit.size == 0) {
      return fmt::format("{}{}", duration.count() / unit.size, unit.name);
    }
  }
  return "0s";
}

std::string show_ns(double nanoseconds) {
  return three_digits(nanoseconds, std::array{" ns", " us", " ms", " s"});
}

std::string show_count(double count) { return three_digits(count, std::array{"", "k", "M", "G"}); }

}  // namespace poolbench::detail
