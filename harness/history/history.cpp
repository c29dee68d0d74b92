#include "harness/history/history.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "harness/analysis/differences.hpp"
#include "harness/history/lineage.hpp"
#include "harness/history/search.hpp"
#include "harness/machine/context.hpp"
#include "harness/machine/disturbances.hpp"
#include "harness/output/progress.hpp"
#include "harness/trace/trace.hpp"
#include "harness/trial/trial.hpp"

namespace poolbench::detail {
namespace {

class Historian {
 public:
  Historian(const HistoryRequest& request, HistoryLog log)
      : request_(request),
        log_(std::move(log)),
        lineage_(request.runners.empty()
                     ? Lineage(request.recipe, log_.heading ? log_.heading->range : request.range)
                     : Lineage(request.runners)),
        history_{.revisions = lineage_.revisions(), .skipped = log_.skipped} {}

  History run() {
    open_journal();
    std::vector<std::size_t> builds = first_builds();
    agree_on_cells(builds);
    std::erase_if(builds, [&](std::size_t build) { return !prepare(build); });

    const HistorySearch search{
        ground_.metrics,
        [this](std::size_t build) { return prepare(build); },
        [this](std::size_t build, const TrialSpec& spec) { return measure(build, spec); },
        [this] { return spent_; },
        ground_.cells.size(),
        request_.gate.pairs,
        [this](std::size_t count, std::chrono::nanoseconds left) { announce(count, left); }};
    const Disturbances disturbances;
    auto cells_left = std::ssize(ground_.cells);
    for (const PlannedCell& cell : ground_.cells) {
      auto budget = request_.gate.budget;
      if (budget) budget = (*budget - spent_) / cells_left--;
      search.run(cell, builds, budget, history_);
    }
    for (const std::string& warning : disturbances.warnings()) history_.gate.warn(warning);
    return history_;
  }

 private:
  void open_journal() {
    HistoryHeading now{request_.typed, lineage_.fixed_range(), this_context(),
                       lineage_.fingerprints()};
    if (const auto& trace = request_.gate.selection.trace)
      now.fingerprints["the trace"] = describe_trace(*trace, load_trace(*trace)).fingerprint;
    if (!log_.heading) return journal_.add(now);
    const Flags& before = log_.heading->fingerprints;
    Differences changes = Differences().of(log_.heading->context, now.context);
    changes.of(ResolvedParameters(before.begin(), before.end()),
               ResolvedParameters(now.fingerprints.begin(), now.fingerprints.end()));
    if (!changes.phrases.empty()) {
      throw UsageError(
          fmt::format("cannot resume {}, because its trials would not be comparable: {}",
                      request_.folder.string(), changes.text()));
    }
  }

  bool skip(std::size_t build, const std::string& reason) {
    fmt::print(stderr, "Skipping {}, which {}\n", history_.revisions[build].name, reason);
    history_.skipped[build] = reason;
    journal_.skip(build, reason);
    return false;
  }

  bool make(std::size_t build) {
    if (tried_.size() == kMostBuilds && !tried_.contains(build)) {
      history_.gate.warn(
          fmt::format("The limit of {} builds was reached; give a shorter range.", kMostBuilds));
      return false;
    }
    tried_.insert(build);
    if (history_.skipped.contains(build)) return false;
    progress_.reset();
    try {
      lineage_.side(build);
      return true;
    } catch (const BuildFailure& failure) {
      return skip(build, failure.reason);
    }
  }

  std::vector<std::size_t> first_builds() {
    const std::size_t count = history_.revisions.size();
    std::vector<std::size_t> builds(count);
    std::iota(builds.begin(), builds.end(), 0);
    if (!lineage_.is_built())
      builds = sample_builds(count, [&](auto build) { return make(build); });
    if (builds.size() < 2) {
      const auto last = history_.skipped.rbegin();
      throw UsageError(
          "a history needs two commits that build" +
          (last == history_.skipped.rend()
               ? ""
               : fmt::format("; {} {}", history_.revisions[last->first].name, last->second)));
    }
    history_.gate.baseline = history_.revisions[builds.front()].at;
    history_.gate.candidate = history_.revisions[builds.back()].at;
    if (builds.back() - builds.front() + 1 < count) {
      history_.gate.warn(fmt::format(
          "An end of the range does not build, so the verdict covers only {} to {}.",
          history_.revisions[builds.front()].name, history_.revisions[builds.back()].name));
    }
    return builds;
  }

  void agree_on_cells(const std::vector<std::size_t>& builds) {
    oldest_ = builds.front();
    fit_ = {builds.front(), builds.back()};
    ground_ = common_ground(request_.gate, lineage_.side(oldest_), lineage_.side(builds.back()),
                            history_.gate);
    if (!log_.plan) return journal_.add(Plan{.cells = ground_.cells});
    // These were calibrated, and would come out a little different now.
    for (std::size_t i = 0; i < std::min(ground_.cells.size(), log_.plan->cells.size()); ++i) {
      ground_.cells[i].spec.step_ns = log_.plan->cells[i].spec.step_ns;
      ground_.cells[i].spec.rate = log_.plan->cells[i].spec.rate;
    }
  }

  // A build between the ends must measure what they do, and in the same way.
  bool prepare(std::size_t build) {
    if (fit_.contains(build) || ground_.cells.empty()) return true;
    if (!make(build)) return false;
    GateReport said;
    const CommonGround own =
        common_ground(request_.gate, lineage_.side(oldest_), lineage_.side(build), said);
    const bool has_cells = std::ranges::all_of(ground_.cells, [&](const PlannedCell& cell) {
      return std::ranges::any_of(
          own.cells, [&](const PlannedCell& other) { return other.spec.cell == cell.spec.cell; });
    });
    const bool has_metrics = std::ranges::all_of(ground_.metrics, [&](const GatedMetric& gated) {
      const int* method = lineage_.side(build).listing.methods.find(*gated.metric);
      return method && *method == lineage_.side(oldest_).listing.methods.at(*gated.metric);
    });
    if (has_cells && has_metrics) return fit_.insert(build).second;
    return skip(build, "cannot be compared with the oldest build: " +
                           (!said.rows.empty()       ? said.rows.front().reason
                            : !said.warnings.empty() ? said.warnings.front()
                                                     : "it measures something else"));
  }

  void announce(std::size_t builds, std::chrono::nanoseconds left) {
    progress_.emplace(0, to_seconds(left));
    if (!log_.trials.empty()) return;
    progress_->say(fmt::format("Measuring {}, for at most {}.", counted(builds, "build"),
                               show_time_left(to_seconds(left))));
  }

  TrialRecord measure(std::size_t build, const TrialSpec& spec) {
    HistoryTrial trial{build};
    if (log_.trials.empty()) {
      if (progress_)
        progress_->starting(spec.cell.name() + " at " + history_.revisions[build].name, 0);
      const Clock::time_point start = Clock::now();
      trial.record = run_trial_in(lineage_.side(build).path, spec);
      // A pause, as by Ctrl-Z, is not taken from the budget.
      trial.took = std::min<std::chrono::nanoseconds>(Clock::now() - start, spec.timeout);
      journal_.add(trial);
    } else {
      trial = std::move(log_.trials.front());
      log_.trials.pop_front();
    }
    if (trial.build != build) {
      throw UsageError(fmt::format("cannot resume {}: its trials are of other builds than are due",
                                   request_.folder.string()));
    }
    spent_ += trial.took;
    return trial.record;
  }

  const HistoryRequest& request_;
  HistoryLog log_;
  Lineage lineage_;
  HistoryJournal journal_{request_.folder};
  History history_;
  CommonGround ground_;
  std::size_t oldest_ = 0;
  std::set<std::size_t> tried_;
  std::set<std::size_t> fit_;
  std::chrono::nanoseconds spent_{};
  std::optional<Progress> progress_;
};

}  // namespace

History trace_history(const HistoryRequest& request, HistoryLog log) {
  return Historian(request, std::move(log)).run();
}

}  // namespace poolbench::detail
