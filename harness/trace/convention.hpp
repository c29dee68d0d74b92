// Some fields can be read in two ways: 1,234 or 01/02/2024. The rest of the file usually tells
// which.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace poolbench::detail {

/// A field's value under the first convention and under the second, where it has one.
template <class Value>
using Readings = std::array<std::optional<Value>, 2>;

/// Follows the first convention until a field rules it out.
class Convention {
 public:
  /// The field's value, or nothing if earlier fields ruled out the only way to read it.
  template <class Value>
  std::optional<Value> choose(const Readings<Value>& readings) {
    if (!known_ && !(readings[0] && readings[1])) known_ = readings[0] ? 0 : 1;
    return readings.at(known_.value_or(0));
  }

  [[nodiscard]] bool known() const { return known_.has_value(); }
  [[nodiscard]] bool is_second() const { return known_ == 1U; }

 private:
  std::optional<std::size_t> known_;
};

}  // namespace poolbench::detail
