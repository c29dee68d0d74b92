// How a trace was understood.
#pragma once

#include "harness/trace/layout.hpp"
#include "harness/trace/summary.hpp"

namespace poolbench::detail {

std::string trace_text(const TraceLayout& layout, const TraceSummary& summary);
std::string trace_json(const TraceLayout& layout, const TraceSummary& summary);

}  // namespace poolbench::detail
