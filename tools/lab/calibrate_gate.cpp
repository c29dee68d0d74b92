// `make calibrate PARTS=gate`: how often the gate cries wolf, and how often it catches a planted
// slowdown.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/child.hpp"
#include "base/clocks.hpp"
#include "base/files.hpp"
#include "base/quantities.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/cli/gate_flags.hpp"
#include "harness/compare/executables.hpp"
#include "harness/machine/context.hpp"
#include "harness/output/text_table.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trial/trial.hpp"
#include "tools/lab/planting.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

struct GateScenario {
  enum class Beside { nothing, stalls, hog };

  const char* name;
  unsigned runs;
  const char* metrics;  ///< The first is the one that the table shows.
  Beside beside = Beside::nothing;
  double loss = 0;
  double tail_factor = 0;
};

constexpr auto kGateScenarios = [] {
  using enum GateScenario::Beside;
  constexpr const char* kBoth = "tasks_per_s,p99_quiet_ns";
  return std::to_array<GateScenario>({
      {"identical", 40, kBoth},
      {"identical-under-stalls", 10, kBoth, stalls},
      {"identical-beside-hog", 3, kBoth, hog},
      {"loss-7", 20, "tasks_per_s", nothing, 0.07},
      {"p99-1.5", 20, "p99_quiet_ns", nothing, 0, 1.5},
      {"p99-1.5-under-stalls", 5, "p99_quiet_ns", stalls, 0, 1.5},
  });
}();

/// One line of runs.txt.
struct GateRun {
  std::string scenario;
  std::string verdict;
  bool first_passed = false;
  double first_ratio = 1;
  double seconds = 0;
};

GateRun run_scenario(const GateScenario& scenario, std::uint64_t seed) {
  using enum GateScenario::Beside;
  const PlannedCell cell = plan_gate({.pools = {"planted"}, .seed = seed}).cells.front();
  Label label = scenario.loss > 0 ? plant_loss(cell.spec, scenario.loss) : "planted";
  if (scenario.tail_factor > 0) {
    static const Label kLongerTail = plant_tail(cell.spec, scenario.tail_factor);
    label = kLongerTail;
  }
  std::optional<BackgroundProcess> other;
  if (scenario.beside == hog) other.emplace([] { compute(~0ULL); });
  if (scenario.beside == stalls) other.emplace(stall_the_host);
  const auto run_candidate = [&](TrialSpec spec) {
    spec.cell.pool = label;
    return run_own_trial(spec);
  };
  // A run that looks at one metric still pays for the two of a default gate.
  const auto gated = parse_gated_metrics({{"metrics", scenario.metrics}});
  const PairedGate gate{gated, run_own_trial, run_candidate,
                        [] { return Clock::now().time_since_epoch(); }, 2 / gated.size()};
  const Clock::time_point start = Clock::now();
  const GateReport report{.rows = gate.run(cell.spec, kBudgetPerCell)};
  const GateRow& first = report.rows.front();
  return {scenario.name, name_of(report.verdict()), first.verdict <= Verdict::improvement,
          first.ratio ? first.ratio->median : 1, to_seconds(Clock::now() - start)};
}

using GateRuns = std::map<std::string, std::vector<GateRun>>;

std::string calibration_table(GateRuns& all) {
  TextTable table{{"scenario", "first metric", "runs", "regression", "inconclusive", "pass",
                   "invalid", "first metric passed", "its median ratio", "median time"}};
  for (const GateScenario& scenario : kGateScenarios) {
    const std::vector<GateRun>& runs = all[scenario.name];
    if (runs.empty()) continue;
    std::map<std::string, int> counts;
    std::vector<double> ratios;
    std::vector<double> seconds;
    for (const GateRun& run : runs) {
      ++counts[run.verdict];
      counts["first"] += run.first_passed ? 1 : 0;
      ratios.push_back(run.first_ratio);
      seconds.push_back(run.seconds);
    }
    table.push_back({scenario.name, split_list("", scenario.metrics).front(),
                     fmt::format("{} of {}", runs.size(), scenario.runs)});
    for (const char* key : {"regression", "inconclusive", "pass", "invalid", "first"}) {
      table.back().push_back(std::to_string(counts[key]));
    }
    table.back().push_back(fmt::format("{:.2f}", median(ratios)));
    table.back().push_back(fmt::format("{:.0f} s", median(seconds)));
  }
  return align_table(table, 2);
}

int calibrate_gate(Flags flags) {
  const auto end = Clock::now() + parse_duration("--budget", take_flag(flags, "budget", "5min"));
  const std::filesystem::path folder = take_flag(flags, "out", "results/calibration");
  const std::vector<std::string> only =
      split_list("--scenarios", take_flag(flags, "scenarios", "all"));
  const Descriptor claim = claim_folder(folder);
  const LineFile log(folder / "runs.txt");
  const std::string machine =
      fmt::format("{}, {} cores", this_machine().cpu_model, this_machine().usable_cores);
  std::istringstream lines(LineFile::read(folder / "runs.txt"));
  if (std::string first; !std::getline(lines, first)) {
    log.append(machine);
  } else if (first != machine) {
    throw UsageError(fmt::format("{} is from another machine: {}", folder.string(), first));
  }
  GateRuns runs;
  for (GateRun run; lines >> run.scenario >> run.verdict >> run.first_passed >> run.first_ratio >>
                    run.seconds;) {
    runs[run.scenario].push_back(run);
  }

  // Always the scenario that is least complete, so that a short budget gives a little of each.
  const auto done = [&](const GateScenario& scenario) {
    const bool wanted = only.front() == "all" || std::ranges::count(only, scenario.name) > 0;
    return wanted ? static_cast<double>(runs[scenario.name].size()) / scenario.runs : 1;
  };
  const GateScenario* next = nullptr;
  while (next = &*std::ranges::min_element(kGateScenarios, {}, done),
         done(*next) < 1 && Clock::now() < end) {
    const GateRun run = run_scenario(*next, runs[next->name].size());
    runs[next->name].push_back(run);
    log.append(fmt::format("{} {} {:d} {} {}", run.scenario, run.verdict, run.first_passed,
                           run.first_ratio, run.seconds));
    fmt::print(stderr, "{}: {} after {:.0f} s\n", run.scenario, run.verdict, run.seconds);
  }
  fmt::print("{}{}", calibration_table(runs), done(*next) < 1 ? "\nRun it again to go on.\n" : "");
  return kExitFine;
}

Action declare_calibrate(CLI::App& app) {
  const FlagSet flags(app, std::to_array<FlagHelp>({
                               {"budget", "DURATION", "No run starts after it; 5min by default"},
                               {"scenarios", "LIST", "Only these"},
                               {"out", "DIR", "Where runs are kept and resumed from"},
                           }));
  return [flags] { return calibrate_gate(flags.values()); };
}

const bool kCalibrateAdded =
    add_command({"calibrate-gate", 32, "Measure the gate", declare_calibrate});

}  // namespace
}  // namespace poolbench::detail
