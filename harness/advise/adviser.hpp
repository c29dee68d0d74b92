#pragma once

#include <chrono>

#include "harness/advise/advice.hpp"
#include "harness/sweep/selection.hpp"

namespace poolbench::detail {

/// Sizes each selected pool on real trials, with progress on stderr. Throws UsageError.
Advice advise(Selection selection, std::chrono::nanoseconds budget);

}  // namespace poolbench::detail
