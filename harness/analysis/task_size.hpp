#pragma once

#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// Efficiency against task duration, for each pool and size with three or more fixed `spin`
/// durations: the `task_size` list of results.json.
std::vector<TaskSizeCurve> task_size_curves(const std::vector<Cell>& cells, unsigned cores);

}  // namespace poolbench::detail
