#pragma once

#include <string>
#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// What one workload's cells show, in sentences. Baselines, and cells that shed tasks or ran them
/// on a producer, take no part in the ranking.
std::vector<std::string> findings(const std::vector<Cell>& cells, const Label& workload);

}  // namespace poolbench::detail
