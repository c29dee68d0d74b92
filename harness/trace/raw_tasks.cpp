#include "harness/trace/raw_tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/quantities.hpp"
#include "base/random.hpp"

namespace poolbench::detail {
namespace {

using namespace std::chrono_literals;

// One column at a time, to keep the peak of memory low. Ties keep the source's order.
void sort_by_stamp(RawTasks& raw) {
  if (std::is_sorted(raw.stamps.begin(), raw.stamps.end())) return;
  std::vector<std::pair<std::int64_t, std::size_t>> order(raw.stamps.size());
  for (std::size_t row = 0; row < order.size(); ++row) order[row] = {raw.stamps[row].count(), row};
  std::sort(order.begin(), order.end());
  Schedule spare = std::move(raw.stamps);
  for (Schedule* times : {&raw.cpu, &raw.wait, &raw.duration}) {
    if (times->empty()) continue;
    for (std::size_t i = 0; i < order.size(); ++i) spare[i] = (*times)[order[i].second];
    times->swap(spare);
  }
  for (std::size_t i = 0; i < order.size(); ++i)
    spare[i] = std::chrono::nanoseconds(order[i].first);
  raw.stamps = std::move(spare);
}

void check_extent(const RawTasks& raw, const Input& input) {
  const WideNs span = WideNs(raw.stamps.back().count()) - WideNs(raw.stamps.front().count());
  if (const WideNs days = span / kDayNs; days > kLongestSpanDays) {
    throw UsageError(
        fmt::format("{}: the arrivals span {:.0f} days, and the limit is {}; look for a wrong unit "
                    "or a stray row",
                    input.name(), std::ceil(days), kLongestSpanDays));
  }
  for (const Schedule* times : {&raw.cpu, &raw.wait, &raw.duration}) {
    if (times->empty() || std::ranges::max(*times) <= kLongestServiceTime) continue;
    throw UsageError(
        fmt::format("{}: a task takes longer than the limit of {} hours; is the format right?",
                    input.name(), kLongestServiceTime.count()));
  }
}

// The step to which sorted stamps were rounded, if that has put tasks together at one instant.
std::optional<std::chrono::nanoseconds> coarse_step(const Schedule& stamps, bool is_clock) {
  std::size_t instants = 1;
  for (std::size_t i = 1; i < stamps.size(); ++i) instants += stamps[i] != stamps[i - 1] ? 1 : 0;
  if (instants == stamps.size() || (instants == 1 && !is_clock)) return std::nullopt;
  for (const std::chrono::nanoseconds step : {60'000ms, 1000ms, 100ms, 10ms, 1ms}) {
    // One whole minute may be chance. Finer steps make a few ties in any trace, and do no harm.
    if (step > 1s && instants == 1) continue;
    if (step < 1s && 2 * instants > stamps.size()) break;
    if (std::ranges::all_of(stamps, [&](auto stamp) { return stamp % step == 0ns; })) return step;
  }
  return std::nullopt;
}

void spread_rounded_stamps(RawTasks& raw, const TraceSource& source) {
  const bool is_clock = raw.stamps_are_clock_times || raw.stamps.front().count() > kLateEpochNs;
  const auto step = source.spread == false ? std::nullopt : coarse_step(raw.stamps, is_clock);
  if (!step) return;
  const std::string steps = *step == 1s     ? "whole seconds"
                            : *step == 1min ? "whole minutes"
                                            : "steps of " + spell_duration(*step);
  if (!source.spread.value_or(is_clock)) {
    raw.account.warnings.push_back(fmt::format(
        "The trace's offsets are in {}, so its tasks arrive in bursts. If they were only rounded, "
        "add --spread on.",
        steps));
    return;
  }
  for (std::size_t i = 0; i < raw.stamps.size(); ++i) {
    raw.stamps[i] += std::chrono::nanoseconds(draw(~source.seed, i) % step->count());
  }
  // Alone, so that the tasks of one step keep their order.
  std::sort(raw.stamps.begin(), raw.stamps.end());
  raw.account.warnings.push_back(fmt::format(
      "The trace's times are in {}, so the arrivals are spread at random within each, from --seed. "
      "--spread off keeps the bursts.",
      steps));
}

void note_vanished_durations(RawTasks& raw) {
  const std::size_t vanished = std::ranges::count(raw.duration, 0ns);
  if (2 * vanished <= raw.duration.size()) return;
  raw.account.warnings.push_back(fmt::format(
      "{} of the trace's {} tasks take no time, so its clock is too coarse for them and "
      "the replay is too light. Record finer times.",
      vanished, raw.duration.size()));
}

// Gives the time that the source does not account for to CPU and wait.
void divide_durations(RawTasks& raw, const TraceSource& source) {
  const std::size_t count = raw.duration.size();
  const bool knows_wait = !raw.wait.empty();
  const double share = source.cpu_share.value_or(knows_wait ? 1 : 0);
  const bool has_cpu = !raw.cpu.empty() || share > 0;
  std::size_t assumed = 0;
  if (count > 0) {
    if (has_cpu) raw.cpu.resize(count, RawTasks::kUnknown);
    raw.wait.resize(count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const bool knows_cpu = has_cpu && raw.cpu[i] != RawTasks::kUnknown;
    const auto rest = std::max(raw.duration[i] - raw.wait[i] - (knows_cpu ? raw.cpu[i] : 0ns), 0ns);
    const auto computing =
        knows_cpu ? 0ns : std::chrono::round<std::chrono::nanoseconds>(rest * share);
    if (has_cpu && !knows_cpu) raw.cpu[i] = computing;
    raw.wait[i] += rest - computing;
    assumed += knows_cpu ? 0 : 1;
  }
  if (count > 0 && std::ranges::max(raw.wait) == 0ns && share == 1 && !knows_wait) raw.wait = {};

  auto& warnings = raw.account.warnings;
  if (source.cpu_share && assumed == 0) {
    warnings.emplace_back("--cpu-share is not used: the trace has no duration to divide.");
  } else if (!source.cpu_share && knows_wait && assumed > 0) {
    warnings.emplace_back(
        "The trace gives no CPU times, so what is left of each duration after its wait is replayed "
        "as computing. --cpu-share 30% would replay only that much of it so.");
  } else if (!source.cpu_share && assumed > 0) {
    warnings.push_back(fmt::format(
        "The trace gives only a duration for {}, which is replayed as waiting. --cpu-share 30% "
        "would replay that much of it as computing.",
        assumed == count ? "each task" : fmt::format("{} of its {} tasks", assumed, count)));
  }
}

}  // namespace

void check_room_for_task(std::size_t count, const Input& input) {
  if (count < kMostArrivals) return;
  throw UsageError(fmt::format("{} has more than the limit of {} million tasks; cut out a part",
                               input.name(), kMostArrivals / 1'000'000));
}

Trace settle(RawTasks raw, const Input& input, const TraceSource& source) {
  sort_by_stamp(raw);
  check_extent(raw, input);
  spread_rounded_stamps(raw, source);
  if (raw.stamps_are_ends) {
    const Schedule& taken = raw.duration.empty() ? raw.wait : raw.duration;
    for (std::size_t i = 0; i < taken.size(); ++i) raw.stamps[i] -= taken[i];
  }
  note_vanished_durations(raw);
  divide_durations(raw, source);
  raw.duration = Schedule();
  sort_by_stamp(raw);
  const auto first = raw.stamps.front();
  for (auto& stamp : raw.stamps) stamp -= first;
  return {std::move(raw.stamps), std::move(raw.cpu), std::move(raw.wait), std::move(raw.account)};
}

}  // namespace poolbench::detail
