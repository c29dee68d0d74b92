#pragma once

#include <string>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// For each workload, pools against workers, and the findings; then any failed cells.
std::string summary_text(const Results& results);

/// Each warning once, with the cells that it is about.
std::string warnings_text(const Results& results);

}  // namespace poolbench::detail
