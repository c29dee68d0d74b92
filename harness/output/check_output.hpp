#pragma once

#include <string>

#include "harness/model/check_report.hpp"

namespace poolbench::detail::check {

/// The matrix, the figures that scenarios noted, and an account of each fault.
std::string as_text(const Report& report);
std::string as_json(const Report& report);

}  // namespace poolbench::detail::check
