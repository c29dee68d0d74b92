#pragma once

#include "harness/trial/samples.hpp"

namespace poolbench::detail {

/// Adds metrics to a trial's record when its phases are over. Without a latency phase, the
/// recording has no samples.
using Gauge = void (*)(const Recording&, TrialRecord&);

/// Called during static initialisation; the result only gives the caller something to initialise.
bool add_gauge(Gauge gauge);

}  // namespace poolbench::detail
