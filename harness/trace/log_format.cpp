#include "harness/trace/log_format.hpp"

#include <fmt/format.h>

#include "base/usage_error.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr std::size_t kMostVariables = 500;
constexpr std::string_view kBlanks = " \t\r\n";

// Reads up to one of `ends`, with the escapes of nginx's configuration.
std::string take_unescaped(std::string_view& text, std::string_view ends) {
  std::string word;
  for (; !text.empty() && ends.find(text.front()) == std::string_view::npos;
       text.remove_prefix(1)) {
    const std::size_t escape = text.size() > 1 && text[0] == '\\'
                                   ? std::string_view("\"'\\trn").find(text[1])
                                   : std::string_view::npos;
    if (escape != std::string_view::npos) text.remove_prefix(1);
    word += escape == std::string_view::npos ? text.front() : "\"'\\\t\r\n"[escape];
  }
  return word;
}

// Joins the strings of `log_format NAME [escape=...] STRING...;`, whose first words may be missing.
std::string join_directive(std::string_view text) {
  std::string format;
  bool begun = false;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    if (text.empty() || text.starts_with(';')) return format;
    if (text.starts_with('#')) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (const std::string_view quote = text.substr(0, 1); quote == "'" || quote == "\"") {
      text.remove_prefix(1);
      format += take_unescaped(text, quote);
      if (!take(text, quote)) throw UsageError("--log-format has a quote that is not closed");
      begun = true;
    } else {
      const std::string word = take_unescaped(text, " \t\r\n;");
      begun = begun || word.find('$') != std::string::npos;
      if (begun) format += word;
    }
  }
}

std::string format_text(std::string_view typed) {
  typed.remove_prefix(std::min(typed.find_first_not_of(kBlanks), typed.size()));
  typed = typed.substr(0, typed.find_last_not_of(kBlanks) + 1);
  if (typed == "combined") return kCombinedFormat;
  const bool is_directive = typed.starts_with("log_format") || typed.ends_with("';") ||
                            typed.ends_with("\";") ||
                            (typed.ends_with('\'') && typed.find('\'') < typed.find('$'));
  return is_directive ? join_directive(typed) : take_unescaped(typed, "");
}

bool is_seconds(std::string_view text) {
  return !take_digits(text).empty() && (!take(text, ".") || !take_digits(text).empty()) &&
         text.empty();
}

bool can_be(LogFormat::Variable variable, std::string_view text) {
  switch (variable) {
    case LogFormat::msec:
    case LogFormat::request_time:
      return is_seconds(text);
    case LogFormat::time_iso8601:
      return text.size() == std::string_view("2024-01-31T18:17:03+01:00").size() && text[10] == 'T';
    case LogFormat::time_local:
      return text.size() == std::string_view("31/Jan/2024:18:17:03 +0100").size() &&
             text[11] == ':';
    case LogFormat::upstream_response_time:
      return text.find_first_not_of("0123456789.-,: ") == std::string_view::npos;
    default:
      return true;
  }
}

// Whether `place` is inside the ", " or " : " between two items of a list.
bool is_between_items(std::string_view text, std::size_t place) {
  const std::string_view before = text.substr(0, place);
  const std::string_view after = text.substr(place);
  return after.starts_with(", ") || after.starts_with(" : ") ||
         (after.starts_with(' ') && (before.ends_with(',') || before.ends_with(" :")));
}

}  // namespace

LogFormat::LogFormat(const std::string& typed) {
  const std::string format = format_text(typed);
  if (format.find_first_of("\r\n") != std::string::npos) {
    throw UsageError("--log-format has a line break; keep the quotes around each of its lines");
  }
  for (std::string_view rest = format;;) {
    const std::string_view text = rest.substr(0, rest.find('$'));
    (parts_.empty() ? before_ : parts_.back().after) += text;
    rest.remove_prefix(text.size());
    if (!take(rest, "$")) break;
    const bool braced = take(rest, "{");
    const auto* const end = std::ranges::find_if(
        rest, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    const std::string name(rest.begin(), end);
    rest.remove_prefix(name.size());
    if (name.empty() || (braced && !take(rest, "}")))
      throw UsageError("--log-format has a $ without the name of a variable");
    add_variable(name);
  }
  if (!has(msec) && !has(time_iso8601) && !has(time_local)) {
    throw UsageError(fmt::format(
        "--log-format needs $msec, $time_iso8601 or $time_local{}",
        parts_.empty()
            ? ". Give the format's text, in single quotes so that the shell leaves each $ alone"
            : ""));
  }
}

void LogFormat::add_variable(const std::string& name) {
  const auto variable = static_cast<Variable>(std::ranges::find(kNames, name) - kNames.begin());
  if (!parts_.empty() && parts_.back().after.empty()) {
    if (variable == other && parts_.back().variable == other) return;  // As in $uri$is_args$args.
    throw UsageError(
        fmt::format("--log-format has nothing between ${} and the variable before it", name));
  }
  if (parts_.size() == kMostVariables)
    throw UsageError(
        fmt::format("--log-format has more than the limit of {} variables", kMostVariables));
  parts_.push_back({variable, name.starts_with("upstream_"), ""});
}

bool LogFormat::has(Variable variable) const {
  return std::ranges::count(parts_, variable, &Part::variable) > 0;
}

bool LogFormat::match(std::string_view line, Values& values) const {
  int tries = 4 * kMostVariables;  // A line that does not match would otherwise take for ever.
  return take(line, before_) && match_from(0, line, values, tries);
}

// A value may hold the text that follows it, as an unquoted request holds spaces. So each place of
// that text is tried, the nearest first.
bool LogFormat::match_from(std::size_t index, std::string_view rest, Values& values,
                           int& tries) const {
  const auto& [variable, is_list, after] = parts_[index];
  const auto accept = [&values, which = variable](std::string_view value) {
    if (which != other) values[which] = value;
    return can_be(which, value);
  };
  if (index + 1 == parts_.size()) {
    return rest.ends_with(after) && accept(rest.substr(0, rest.size() - after.size()));
  }
  for (auto end = rest.find(after); end != std::string_view::npos && --tries > 0;
       end = rest.find(after, end + 1)) {
    if (is_list && after.size() == 1 && is_between_items(rest, end)) continue;
    if (accept(rest.substr(0, end)) &&
        match_from(index + 1, rest.substr(end + after.size()), values, tries))
      return true;
  }
  return false;
}

}  // namespace poolbench::detail
