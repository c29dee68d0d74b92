#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/trace/columns.hpp"
#include "harness/trace/trace.hpp"

namespace poolbench::detail {

/// How a trace file is laid out.
struct TraceLayout {
  char separator = ',';
  std::size_t header_line = 0;
  std::vector<std::string> header;
  Columns columns;  ///< The arrival column is always there.
};

/// Finds the header among the first rows, and with it the separator. Throws UsageError.
TraceLayout find_layout(const TraceSource& source);

}  // namespace poolbench::detail
