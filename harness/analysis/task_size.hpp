#pragma once

#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

inline constexpr int kLeastCurvePoints = 3;

/// The length of its tasks, for a workload that may be a point of a curve.
std::optional<std::int64_t> fixed_work_ns(const Label& workload, const CellSettings& settings);

/// Efficiency against task duration, for each pool and size with three or more fixed `spin`
/// durations: the `task_size` list of results.json.
std::vector<TaskSizeCurve> task_size_curves(const std::vector<Cell>& cells, unsigned cores);

}  // namespace poolbench::detail
