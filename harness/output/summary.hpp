#pragma once

#include <string>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// The recommendations; each workload's findings and figures; any failed cells; and, if that is
/// more than a screen, the recommendations again.
std::string summary_text(const Results& results);

/// Each warning once, with the cells that it is about.
std::string warnings_text(const Results& results);

}  // namespace poolbench::detail
