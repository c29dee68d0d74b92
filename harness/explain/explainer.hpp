#pragma once

#include <functional>

#include "harness/model/explanation.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/selection.hpp"

namespace poolbench::detail {

inline constexpr std::size_t kMostExplainedCells = 100;

/// The trials that `explain` records. Throws UsageError for a bad selection.
Plan plan_explanation(Selection selection);

/// The procedure of `explain`. Hands over each cell as soon as it is done, and does not keep its
/// event trace. Throws UsageError for a bad selection, before anything is measured.
Explanation explain(Selection selection, const std::function<void(ExplainedCell&)>& on_cell);

}  // namespace poolbench::detail
