#pragma once

#include <string>

#include "harness/model/excerpt.hpp"

namespace poolbench::detail {

/// In the JSON object form of Chrome's trace-event format.
std::string event_trace_json(const CellKey& cell, const Excerpt& excerpt);

/// "3-mutex-request-4.trace.json" for the third cell, whatever its labels hold.
std::string event_trace_name(std::size_t number, const CellKey& cell);

}  // namespace poolbench::detail
