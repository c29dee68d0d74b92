#pragma once

#include <string>

#include "harness/analysis/gate.hpp"

namespace poolbench::detail {

std::string gate_text(const GateReport& report);
std::string gate_json(const GateReport& report);
std::string gate_markdown(const GateReport& report);
/// An inconclusive row is a skipped test, or a failed one if `strict`.
std::string gate_junit(const GateReport& report, bool strict);

}  // namespace poolbench::detail
