// Numbers and units as files spell them.
#pragma once

#include <optional>
#include <string_view>

namespace poolbench::detail {

/// Wide enough to hold any 64-bit count of nanoseconds exactly.
using WideNs = long double;
inline constexpr WideNs kSecondNs = 1e9L;
inline constexpr WideNs kDayNs = 86'400 * kSecondNs;

struct Amount {
  long double number = 0;
  long double step = 1;        ///< The value of the last digit written.
  std::optional<WideNs> unit;  ///< Where one follows the number.
};

/// Reads "-1.5", "1,234.5", "2e-3" or "15 ms". `decimal_mark` is a point or a comma; the other, or
/// a space, may set off thousands.
std::optional<Amount> read_amount(std::string_view text, char decimal_mark);

}  // namespace poolbench::detail
