// `make calibrate PARTS="quiet pairs presets"`: whether the answers of a sweep can be trusted.
#include <fmt/format.h>

#include <filesystem>

#include <poolbench/default_workers.hpp>

#include "base/child.hpp"
#include "base/clocks.hpp"
#include "base/quantities.hpp"
#include "harness/analysis/analyse.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/machine/context.hpp"
#include "harness/output/text_table.hpp"
#include "harness/plan/planner.hpp"
#include "harness/store/journal.hpp"
#include "harness/sweep/sweep.hpp"
#include "harness/trial/trial.hpp"
#include "tools/lab/planting.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

using enum Comparison::Verdict;

Plan plan_for(const Selection& selection) {
  const unsigned cores = default_workers();
  return Planner(selection, cores, calibrate_step().count(), run_own_trial)
      .outline(make_preset(PresetName::standard, cores));
}

Results sweep_in_memory(const Plan& plan, const TrialRunner& run_trial = run_own_trial) {
  Run run{this_context(), plan};
  run_sweep(plan, {}, run_trial,
            [&](FinishedTrial trial) { run.trials.push_back(std::move(trial)); });
  return analyse(run);
}

void calibrate_quiet() {
  Plan plan = plan_for({.pools = {"mutex", "stealing", "manager", "tbb", "planted:nap=500us",
                                  fmt::format("planted:hogs={}", 2 * default_workers())},
                        .workloads = {"empty:rate=5000"},
                        .threads = {default_workers()},
                        .rounds = 15,
                        .duration = std::chrono::milliseconds(250),
                        .phases = {.throughput = false}});
  // Each cell has a twin, told by its time limit, that is measured beside the stalls in the same
  // rounds.
  const std::size_t pools = plan.cells.size();
  const auto plain_timeout = plan.cells.front().spec.timeout;
  for (std::size_t i = 0; i < pools; ++i) {
    PlannedCell twin = plan.cells[i];
    twin.spec.timeout *= 2;
    plan.cells.push_back(std::move(twin));
  }
  const Results results = sweep_in_memory(plan, [&](const TrialSpec& spec) {
    std::optional<BackgroundProcess> stalls;
    if (spec.timeout != plain_timeout) stalls.emplace(stall_the_host);
    return run_own_trial(spec);
  });
  TextTable table{
      {"pool", "raw P99", "with stalls", "quiet P99", "with stalls", "quiet share", "with stalls"}};
  for (std::size_t i = 0; i < pools; ++i) {
    auto& row = table.emplace_back(1, results.cells[i].key.pool.text());
    for (const Metric* metric : {&metrics::kP99Ns, &metrics::kP99QuietNs, &metrics::kQuietShare}) {
      for (const std::size_t cell : {i, pools + i}) {
        const Estimate* value = results.cells[cell].metrics.find(*metric);
        row.push_back(value ? metric->show(value->median) : "none");
      }
    }
  }
  fmt::print("5,000 empty tasks a second, and stalls that take 10% of every CPU:\n{}\n",
             align_table(table));
}

void calibrate_pairs() {
  constexpr unsigned kRuns = 10;
  std::map<Comparison::Verdict, int> twins;
  int caught = 0;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    Selection selection{.pools = {"planted", "planted:twin=1"},
                        .workloads = {"spin:work=10us"},
                        .threads = {1, 2},
                        .seed = seed};
    for (const Comparison& each : sweep_in_memory(plan_for(selection)).comparisons)
      ++twins[each.verdict];

    selection.threads = {1};
    selection.phases.latency = false;
    const Label slow = selection.pools.back() =
        plant_loss(plan_for(selection).cells.front().spec, 0.10);
    const Comparison speed = sweep_in_memory(plan_for(selection)).comparisons.front();
    caught += speed.cell.pool == slow && speed.verdict == worse ? 1 : 0;
  }
  fmt::print(
      "One pool under two names: {} better or worse, {} same, {} undecided.\n"
      "A pool that is 10% slower on 10 µs tasks: worse in {} of {} runs.\n\n",
      twins[better] + twins[worse], twins[same], twins[undecided], caught, kRuns);
}

// How often a run's pick is worse than the pick of another run, at the size that the other picked.
std::vector<std::string> disagreements(const std::vector<Results>& runs, bool in_throughput) {
  std::vector<std::string> found;
  for (const Results& run : runs) {
    for (const Results& other : runs) {
      for (std::size_t i = 0; i < run.recommendations.size(); ++i) {
        const auto& ours = run.recommendations[i].pick;
        const auto& theirs = other.recommendations[i].pick;
        for (const Comparison& each : other.comparisons) {
          if (ours && theirs && each.cell == CellKey{ours->pool, ours->workload, theirs->workers} &&
              each.verdict == worse && (each.metric == &metrics::kTasksPerS) == in_throughput) {
            found.push_back(each.cell.name() + " on " + each.metric->name);
          }
        }
      }
    }
  }
  return found;
}

void calibrate_presets(const std::string& command, const std::filesystem::path& out) {
  TextTable table{{"preset", "time with charts", "throughput comparisons", "decided", "workloads",
                   "with a pick"}};
  std::vector<Results> standards;
  for (const std::string preset : {"quick", "standard", "standard", "standard"}) {
    const std::string seed = std::to_string(table.size());
    const std::filesystem::path folder = out / fmt::format("{}-{}", preset, seed);
    std::filesystem::remove_all(folder);
    fmt::print(stderr, "Running {}\n", folder.string());
    const Clock::time_point start = Clock::now();
    const ChildResult child =
        run_child({command, "run", "--preset", preset, "--seed", seed, "--out", folder},
                  std::chrono::hours(1));
    if (!child.succeeded()) throw std::runtime_error(child.account());
    const double seconds = to_seconds(Clock::now() - start);
    Results results = analyse(read_journal(folder));
    int all = 0;
    int decided = 0;
    for (const Comparison& each : results.comparisons) {
      if (each.metric != &metrics::kTasksPerS) continue;
      ++all;
      decided += each.verdict == undecided ? 0 : 1;
    }
    const auto picks = std::ranges::count_if(
        results.recommendations, [](const Recommendation& each) { return each.pick.has_value(); });
    table.push_back({preset, fmt::format("{:.0f} s", seconds), std::to_string(all),
                     fmt::format("{:.0f}%", 100.0 * decided / all),
                     std::to_string(results.recommendations.size()), std::to_string(picks)});
    if (preset == "standard") standards.push_back(std::move(results));
  }
  fmt::print("{}\n", align_table(table));
  for (const bool in_throughput : {true, false}) {
    const auto found = disagreements(standards, in_throughput);
    fmt::print("Picks that another run calls worse in {}: {}\n",
               in_throughput ? "throughput" : "anything else",
               found.empty() ? "none" : list_in_words(found));
  }
}

template <void (*calibrate)()>
Action declare_plain(CLI::App& /*app*/) {
  return [] {
    calibrate();
    return kExitFine;
  };
}

Action declare_presets(CLI::App& app) {
  const FlagSet flag_set(app,
                         std::to_array<FlagHelp>({{"command", "EXE", "The poolbench to run"}}));
  return [flag_set] {
    Flags flags = flag_set.values();
    calibrate_presets(take_flag(flags, "command", "poolbench"), "results/calibration");
    return kExitFine;
  };
}

const bool kQuietAdded = add_command(
    {"calibrate-quiet", 33, "Measure quiet P99 under stalls", declare_plain<calibrate_quiet>});
const bool kPairsAdded = add_command(
    {"calibrate-pairs", 34, "Measure the verdicts' error rates", declare_plain<calibrate_pairs>});
const bool kPresetsAdded =
    add_command({"calibrate-presets", 35, "Measure what the presets decide", declare_presets});

}  // namespace
}  // namespace poolbench::detail
