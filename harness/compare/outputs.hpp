#pragma once

#include <string>

#include "harness/compare/verdict.hpp"

namespace poolbench::detail {

std::string comparison_text(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);
std::string comparison_markdown(const Comparison& comparison);
/// An inconclusive row is a skipped test, or a failed one if `strict`.
std::string comparison_junit(const Comparison& comparison, bool strict);

}  // namespace poolbench::detail
