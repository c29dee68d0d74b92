// Numbers and durations as people type and read them. Parsers throw UsageError, naming `what`.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace poolbench::detail {

/// Lower case, without blanks at either end.
std::string normalized(const std::string& text);

std::int64_t parse_integer(const std::string& what, const std::string& text, std::int64_t least,
                           std::int64_t most);
double parse_number(const std::string& what, const std::string& text, double least, double most);

/// A number and a unit (ns, us, ms, s, min or h), such as "1.5ms". Only zero needs no unit.
std::chrono::nanoseconds parse_duration(const std::string& what, const std::string& text,
                                        std::chrono::nanoseconds least = {},
                                        std::chrono::nanoseconds most = std::chrono::hours(24));

/// Exact, in the largest unit that keeps it whole: "1500us". parse_duration reads it back.
std::string spell_duration(std::chrono::nanoseconds duration);

/// Three significant digits: "1.50 ms".
std::string show_ns(double nanoseconds);

/// Three significant digits: "950", "12.3k", "8.50M".
std::string show_count(double count);

}  // namespace poolbench::detail
