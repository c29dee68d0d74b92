// Both ends of a latency trial that records every task.
#pragma once

#include "harness/model/explanation.hpp"
#include "harness/store/flags.hpp"

namespace poolbench::detail {

/// A trial stops recording after so many. A plain task has six.
inline constexpr std::size_t kMostEvents = 1'500'000;

/// A trial that is only to show the cost of recording discards its events.
enum class RecordingUse { explain, discard };

/// The command that runs record_here.
inline constexpr const char* kRecordCommand = "explain-one";

/// Measures in this process, which should end after it, and reports to the parent. The flags are
/// those of record_in_child.
void record_here(const Flags& flags);

/// Measures in a fresh process, under the watchdog. Throws Interrupted.
RecordedTrial record_in_child(const TrialSpec& spec, RecordingUse use = RecordingUse::explain);

}  // namespace poolbench::detail
