#pragma once

#include <optional>

#include "harness/explain/task_history.hpp"
#include "harness/model/explanation.hpp"
#include "harness/trial/samples.hpp"

namespace poolbench::detail {

inline constexpr std::size_t kSlowestShown = 8;
inline constexpr std::size_t kMostPiecesShown = 200;

/// Splits the slowest 1% of the requests, and the tenth around the median. Nothing if none
/// finished.
std::optional<Breakdown> break_down(const TaskHistory& history, const Recording& recording,
                                    unsigned workers, unsigned cores);

}  // namespace poolbench::detail
