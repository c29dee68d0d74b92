#pragma once

#include <chrono>

#include "harness/analysis/advice.hpp"
#include "harness/model/selection.hpp"

namespace poolbench::detail {

/// Sizes each selected pool on real trials, with progress on stderr. Throws UsageError.
Advice advise(Selection selection, std::chrono::nanoseconds budget, Headroom headroom = {});

}  // namespace poolbench::detail
