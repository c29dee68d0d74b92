#pragma once

#include "harness/explain/task_history.hpp"
#include "harness/model/excerpt.hpp"
#include "harness/trial/samples.hpp"

namespace poolbench::detail {

inline constexpr std::size_t kMostTasksShown = 10'000;

/// The tasks of the slowest requests, and those nearest to them in time.
Excerpt make_excerpt(const TaskHistory& history, const Recording& recording,
                     const std::vector<CriticalPath>& slowest);

}  // namespace poolbench::detail
