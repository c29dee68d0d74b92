// A finding on its way from a scenario's process to the parent.
#pragma once

#include <optional>

#include "harness/model/check_report.hpp"

namespace poolbench::detail::check {

std::string encode(const Finding& finding);
std::optional<Finding> decode(const std::string& text);

}  // namespace poolbench::detail::check
