// How a trace was understood.
#pragma once

#include "harness/trace/summary.hpp"

namespace poolbench::detail {

std::string trace_text(const TraceSummary& summary);
std::string trace_json(const TraceSummary& summary);

}  // namespace poolbench::detail
