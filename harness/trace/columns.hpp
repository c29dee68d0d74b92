// Which column holds what: from --columns, and from the names in the header.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "harness/trace/amounts.hpp"

namespace poolbench::detail {

/// What a column can hold. Arrays by role are in this order.
enum Role : std::size_t { kArrivalRole, kCpuRole, kWaitRole, kStartRole, kEndRole, kDurationRole };
inline constexpr std::array kRoles{"arrival", "cpu", "wait", "start", "end", "duration"};
template <class Value>
using ByRole = std::array<Value, kRoles.size()>;

/// Whether the role is a point in time, and not a length of it.
constexpr bool is_moment(std::size_t role) {
  return role == kArrivalRole || role == kStartRole || role == kEndRole;
}

struct NamedColumn {
  std::string name;  ///< Empty for `none`, which leaves the role out.
  std::optional<WideNs> unit;
};
using ColumnMap = ByRole<std::optional<NamedColumn>>;

/// Reads "arrival=TIMESTAMP,wait=GeneratedTokens:20us". Throws UsageError.
ColumnMap parse_column_map(const std::string& text);

struct Column {
  std::size_t index = 0;
  std::optional<WideNs> unit;
  std::optional<std::size_t> rival;  ///< Another column that fits the role just as well.
  bool may_be_duration = false;      ///< An arrival column that is only called "time".
};
using Columns = ByRole<std::optional<Column>>;

/// The column of `header` for each role that has one and is needed.
Columns match_columns(std::span<const std::string> header, const ColumnMap& map);

/// The role whose column places the tasks in time: the arrival, the start, or else the end.
std::optional<Role> stamp_role(const Columns& columns);

/// The column that holds only the day, for times that have none.
std::optional<std::size_t> find_day_column(std::span<const std::string> header);

/// For a column that is not used but looks like a task's time, the pair for --columns that would
/// use it. `has_unit` says whether its fields have one.
std::optional<std::string> pair_to_use(const std::string& name, bool has_unit,
                                       const Columns& columns, const ColumnMap& map);

}  // namespace poolbench::detail
