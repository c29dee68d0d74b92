#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/trace/columns.hpp"
#include "harness/trace/csv_reader.hpp"

namespace poolbench::detail {

/// How a CSV file is laid out.
struct TraceLayout {
  Separator separator;
  std::size_t header_line = 0;
  std::vector<std::string> header;
  Columns columns;  ///< They always have a stamp_role.
  /// The row under the header, if it holds units and no task.
  std::vector<std::string> units{};
  std::size_t last_heading_line = 0;

  [[nodiscard]] bool uses(std::size_t column) const;
};

/// Finds the header among the first rows, and with it the separator. It leaves the input where it
/// was. Throws UsageError.
TraceLayout find_layout(Input& input, const ColumnMap& map);

/// The unit in a field such as "ms", "(ms)" or "[ms]".
std::optional<WideNs> unit_in(std::string_view field);

}  // namespace poolbench::detail
