#pragma once

#include <string>
#include <vector>

#include "harness/results/cell.hpp"

namespace poolbench::detail {

/// What one workload's cells show, in sentences. Baselines, and cells that shed tasks or ran them
/// on a producer, take no part in the ranking.
std::vector<std::string> findings(const std::vector<Cell>& cells, const std::string& workload);

/// "1 worker", "4 workers".
std::string show_workers(unsigned workers);

/// "a", "a and b", "a, b and c".
std::string list_in_words(const std::vector<std::string>& items);

}  // namespace poolbench::detail
