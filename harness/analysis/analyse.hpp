#pragma once

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// Everything that follows from a run's trials.
Results analyse(const Run& run);

}  // namespace poolbench::detail
