// Small steps for taking a field apart. Each `take` removes what it matches from the front.
#pragma once

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <string>
#include <string_view>

namespace poolbench::detail {

/// What is wrong with a field, worded to follow its text. The catcher knows its line and column.
class BadField : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Spreadsheets put no-break spaces between thousands, and before a unit or "PM".
constexpr bool take_space(std::string_view& text) {
  return take(text, " ") || take(text, "\u00a0") || take(text, "\u202f");
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

constexpr bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

/// For a message: in quotes, short, and without bytes that are no UTF-8 or that a terminal would
/// act on.
std::string in_quotes(std::string_view text, std::size_t most = 48);

/// For a command in a message: like in_quotes, but whole, and quoted as a shell needs it.
std::string as_shell_word(std::string_view text);

}  // namespace poolbench::detail
