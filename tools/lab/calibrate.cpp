// `make calibrate`: how often the gate cries wolf, and how often it catches a planted slowdown.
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
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

struct GateScenario {
  enum class Plant { nothing, loss, tail, stall };

  const char* name;
  unsigned runs;
  const char* metrics;  ///< The first is the one that the table shows.
  Plant plant = Plant::nothing;
  double loss = 0;
  bool beside_hog = false;
};

constexpr auto kGateScenarios = [] {
  using enum GateScenario::Plant;
  constexpr const char* kBoth = "tasks_per_s,p99_steady_ns";
  return std::to_array<GateScenario>({
      {"identical", 30, kBoth},
      {"identical-beside-hog", 70, kBoth, nothing, 0, true},
      {"loss-15", 20, "tasks_per_s", loss, 0.15},
      {"p99-doubled", 20, "p99_steady_ns", tail},
      {"loss-10", 5, "tasks_per_s", loss, 0.10},
      {"loss-5", 5, "tasks_per_s", loss, 0.05},
      {"stall-steady-p99", 5, "p99_steady_ns", stall},
      {"stall-raw-p99", 5, "p99_ns", stall},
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

double pilot(TrialSpec spec, Phases phases, const Metric& metric) {
  spec.phases = phases;
  std::vector<double> values(11);
  for (double& value : values) {
    ++spec.seed;
    value = run_own_trial(spec).metrics.at(metric);
  }
  return median(values);
}

// Sizes the plant by a few trials of the baseline, just before each run.
std::string planted_label(const GateScenario& scenario, const TrialSpec& spec) {
  using enum GateScenario::Plant;
  if (scenario.plant == loss) {
    const double task_ns =
        1e9 * spec.cell.workers / pilot(spec, {.latency = false}, metrics::kTasksPerS);
    return fmt::format("planted:steps={:.0f}",
                       task_ns * (1 / (1 - scenario.loss) - 1) / spec.step_ns);
  }
  if (scenario.plant == tail) {
    return fmt::format("planted:delay={:.0f}ns",
                       2 * pilot(spec, {.throughput = false}, metrics::kP99SteadyNs));
  }
  return scenario.plant == stall ? "planted:stall=20ms" : "planted";
}

GateRun run_scenario(const GateScenario& scenario, std::uint64_t seed) {
  std::optional<BackgroundProcess> hog;
  if (scenario.beside_hog) hog.emplace([] { compute(~0ULL); });
  const PlannedCell cell = plan_gate({.pools = {"planted"}, .seed = seed}).cells.front();
  const std::string label = planted_label(scenario, cell.spec);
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

const bool kCalibrateAdded = add_command({"calibrate", 32, "Measure the gate", declare_calibrate});

}  // namespace
}  // namespace poolbench::detail
