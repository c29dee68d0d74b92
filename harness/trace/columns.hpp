// Which column holds what: from --columns, and from the names in the header.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "harness/trace/amounts.hpp"

namespace poolbench::detail {

/// What a column can hold. Arrays of three below are in this order.
inline constexpr std::array<const char*, 3> kRoles{"arrival", "cpu", "wait"};
inline constexpr std::size_t kArrivalRole = 0;

struct NamedColumn {
  std::string name;  ///< Empty for `none`, which leaves the role out.
  std::optional<WideNs> unit;
};
using ColumnMap = std::array<std::optional<NamedColumn>, 3>;

/// Reads "arrival=TIMESTAMP,wait=GeneratedTokens:20us". Throws UsageError.
ColumnMap parse_column_map(const std::string& text);

struct Column {
  std::size_t index = 0;
  std::optional<WideNs> unit;
  std::optional<std::size_t> rival;  ///< Another column that fits the role just as well.
};
using Columns = std::array<std::optional<Column>, 3>;

/// The column of `header` for each role that has one.
Columns match_columns(std::span<const std::string> header, const ColumnMap& map);

}  // namespace poolbench::detail
