#include "harness/trace/amounts.hpp"

#include <charconv>
#include <cmath>

#include "base/quantities.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

// Whole numbers are exact up to 2^64, so a value is rounded only when it is scaled.
void append_digits(long double& number, std::string_view digits) {
  for (const char digit : digits) number = number * 10 + (digit - '0');
}

bool take_thousands(std::string_view& text, std::string_view mark, long double& number) {
  std::string_view rest = text;
  if (!take(rest, mark) && !take_space(rest)) return false;
  const std::string_view group = take_digits(rest);
  if (group.size() != 3) return false;
  append_digits(number, group);
  text = rest;
  return true;
}

std::optional<int> take_exponent(std::string_view& text) {
  if (!take(text, "e") && !take(text, "E")) return 0;
  const bool negative = !take(text, "+") && take(text, "-");
  const std::string_view digits = take_digits(text);
  if (digits.empty() || digits.size() > 3) return std::nullopt;
  int exponent = 0;
  std::from_chars(digits.begin(), digits.end(), exponent);
  return negative ? -exponent : exponent;
}

long double power_of_ten(int exponent) {
  long double power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

}  // namespace

std::optional<Amount> read_amount(std::string_view text, char decimal_mark) {
  constexpr std::size_t kLongestAmount = 100;
  if (text.size() > kLongestAmount) return std::nullopt;
  const bool negative = !take(text, "+") && take(text, "-");
  long double digits = 0;
  const std::string_view whole = take_digits(text);
  append_digits(digits, whole);
  if (!whole.empty() && whole.size() <= 3 && whole.front() != '0') {
    while (take_thousands(text, decimal_mark == '.' ? "," : ".", digits)) {
    }
  }
  const std::string_view fraction = take(text, {&decimal_mark, 1}) ? take_digits(text) : "";
  append_digits(digits, fraction);
  const std::optional<int> exponent = take_exponent(text);
  if (!exponent || (whole.empty() && fraction.empty())) return std::nullopt;

  const int shift = *exponent - static_cast<int>(fraction.size());
  const long double power = power_of_ten(std::abs(shift));
  Amount amount{.number = shift < 0 ? digits / power : digits * power,
                .step = shift < 0 ? 1 / power : power};
  if (negative) amount.number = -amount.number;
  if (text.empty()) return amount;
  take_space(text);
  amount.unit = read_time_unit(text);
  return amount.unit ? std::optional(amount) : std::nullopt;
}

}  // namespace poolbench::detail
