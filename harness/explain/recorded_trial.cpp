#include "harness/explain/recorded_trial.hpp"

#include <fmt/format.h>

#include <poolbench/default_workers.hpp>

#include "base/child.hpp"
#include "base/quantities.hpp"
#include "base/run_queue.hpp"
#include "harness/explain/breakdown.hpp"
#include "harness/explain/excerpt.hpp"
#include "harness/output/event_trace.hpp"
#include "harness/store/explanation_file.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {

void record_here(const Flags& flags) {
  if (!has_parent()) throw UsageError("this command is a part of explain; run that instead");
  const TrialSpec spec = parse_spec(flags);
  // Never destroyed, since a pool may be left running.
  static auto* const event_log = new EventLog(kMostEvents);
  const Measured measured = run_trial_here(spec, {}, event_log);
  const Recording& recording = measured.recording;
  RecordedTrial trial{measured.record};
  const std::optional<Clock::time_point> full = event_log->full_since();
  if (has_figures(trial.record.status) && !flags.contains("discard")) {
    const TaskHistory history(event_log->events(), recording.start,
                              full.value_or(Clock::time_point::max()));
    trial.breakdown = break_down(history, recording, spec.cell.workers, default_workers());
    if (trial.breakdown) {
      trial.event_trace =
          event_trace_json(spec.cell, make_excerpt(history, recording, trial.breakdown->slowest));
    }
  }
  if (full) {
    trial.record.warnings.push_back(fmt::format(
        "The recording reached its limit of {} events after {}, so it explains only that much.",
        show_count(kMostEvents),
        show_ns(std::max(0.0, FractionalNs(*full - recording.start).count()))));
  }
  if (!RunQueueClock().read()) {
    trial.record.warnings.emplace_back(
        "This kernel has no schedstat files, so time without a CPU shows as blocked or waking; use "
        "one built with CONFIG_SCHED_INFO.");
  }
  report_to_parent(encode(trial));
}

RecordedTrial record_in_child(const TrialSpec& spec, RecordingUse use) {
  constexpr std::chrono::seconds kAnalysis(20);
  Flags flags = spec_flags(spec);
  if (use == RecordingUse::discard) flags["discard"] = "on";
  const ChildResult child =
      run_child(with_flags({kSelf, kRecordCommand}, flags), spec.timeout + kAnalysis);
  if (child.succeeded() && !child.report.empty()) return decode_recorded_trial(child.report);
  const bool hung = child.end == ChildResult::End::out_of_time;
  return {{hung ? Status::timeout : Status::crashed, child.account()}};
}

}  // namespace poolbench::detail
