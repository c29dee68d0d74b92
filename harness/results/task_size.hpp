#pragma once

#include <vector>

#include "harness/results/cell.hpp"

namespace poolbench::detail {

/// Efficiency against task duration, for each pool and size with three or more fixed `spin`
/// durations: the `task_size` list of results.json.
Json task_size_curves(const std::vector<Cell>& cells);

}  // namespace poolbench::detail
