// `make calibrate`: how often the gate cries wolf, and how often it catches a planted slowdown.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/clocks.hpp"
#include "base/files.hpp"
#include "base/quantities.hpp"
#include "base/usage_error.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/compare/executables.hpp"
#include "harness/results/journal.hpp"
#include "harness/results/machine.hpp"
#include "harness/results/text_table.hpp"
#include "harness/statistics/quantiles.hpp"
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

/// A process that keeps one CPU busy.
class CpuHog {
 public:
  CpuHog() {
    const pid_t parent = getpid();
    process_ = or_throw(fork(), "starting the hog");
    if (process_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent) compute(10'000'000);
    _exit(0);
  }
  CpuHog(const CpuHog&) = delete;
  CpuHog& operator=(const CpuHog&) = delete;
  ~CpuHog() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

 private:
  pid_t process_;
};

double pilot(TrialSpec spec, Phases phases, const char* metric) {
  spec.phases = phases;
  std::vector<double> values(11);
  for (double& value : values) {
    ++spec.seed;
    value = run_own_trial(spec).value(metric);
  }
  return median(values);
}

// Sizes the plant by a few trials of the baseline, just before each run.
std::string planted_label(const GateScenario& scenario, const TrialSpec& spec) {
  using enum GateScenario::Plant;
  if (scenario.plant == loss) {
    const double task_ns = 1e9 * spec.workers / pilot(spec, {.latency = false}, "tasks_per_s");
    return fmt::format("planted:steps={:.0f}",
                       task_ns * (1 / (1 - scenario.loss) - 1) / spec.step_ns);
  }
  if (scenario.plant == tail) {
    return fmt::format("planted:delay={:.0f}ns",
                       2 * pilot(spec, {.throughput = false}, "p99_steady_ns"));
  }
  return scenario.plant == stall ? "planted:stall=20ms" : "planted";
}

Json run_scenario(const GateScenario& scenario, std::uint64_t seed) {
  const auto hog = scenario.beside_hog ? std::make_unique<CpuHog>() : nullptr;
  const PlannedCell cell =
      plan_gate({{"pools", "planted"}, {"seed", std::to_string(seed)}}).cells.front();
  const std::string label = planted_label(scenario, cell.spec);
  const std::string metrics = scenario.metrics;
  const auto run_candidate = [&](TrialSpec spec) {
    spec.pool = label;
    return run_own_trial(spec);
  };
  // A run that looks at one metric still pays for the two of a default gate.
  const auto gated = parse_gated_metrics(&metrics, nullptr);
  const PairedGate gate{gated, run_own_trial, run_candidate,
                        [] { return Clock::now().time_since_epoch(); }, 2 / gated.size()};
  const Clock::time_point start = Clock::now();
  const Comparison comparison{.rows = gate.run({label, cell.workload}, cell.spec, kBudgetPerCell)};
  Json line{{"scenario", scenario.name},
            {"verdict", name_of(comparison.verdict())},
            {"seconds", to_seconds(Clock::now() - start)}};
  for (const GateRow& row : comparison.rows) {
    line["passes"].push_back(row.verdict <= Verdict::improvement);
    line["ratios"].push_back(row.ratio ? row.ratio->median : 1);
  }
  return line;
}

std::vector<Json> runs_of(const std::vector<Json>& lines, const GateScenario& scenario) {
  std::vector<Json> runs;
  std::ranges::copy_if(lines, std::back_inserter(runs), [&](const Json& line) {
    return line.value("scenario", "") == scenario.name;
  });
  return runs;
}

std::string calibration_table(const std::vector<Json>& lines) {
  TextTable table{{"scenario", "first metric", "runs", "regression", "inconclusive", "pass",
                   "invalid", "first metric passed", "its median ratio", "median time"}};
  for (const GateScenario& scenario : kGateScenarios) {
    const std::vector<Json> runs = runs_of(lines, scenario);
    if (runs.empty()) continue;
    std::map<std::string, int> counts;
    std::vector<double> ratios;
    std::vector<double> seconds;
    for (const Json& run : runs) {
      ++counts[run.at("verdict")];
      counts["first"] += run.at("passes").at(0).get<bool>() ? 1 : 0;
      ratios.push_back(run.at("ratios").at(0));
      seconds.push_back(run.at("seconds"));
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
  prepare_folder(folder);
  Journal journal(folder / "journal.jsonl");
  std::vector<Json> lines = journal.lines();
  if (lines.empty()) journal.append(lines.emplace_back(machine_context()));
  for (const auto& change :
       differences(lines.front(), machine_context(), {"cpu_model", "usable_cores"})) {
    throw UsageError(fmt::format("{} is from another machine: {}", folder.string(), change));
  }

  // Always the scenario that is least complete, so that a short budget gives a little of each.
  const auto done = [&](const GateScenario& scenario) {
    const bool wanted = only.front() == "all" || std::ranges::count(only, scenario.name) > 0;
    return wanted ? static_cast<double>(runs_of(lines, scenario).size()) / scenario.runs : 1;
  };
  const GateScenario* next = nullptr;
  while (next = &*std::ranges::min_element(kGateScenarios, {}, done),
         done(*next) < 1 && Clock::now() < end) {
    const Json& line = lines.emplace_back(run_scenario(*next, lines.size()));
    journal.append(line);
    fmt::print(stderr, "{}: {} after {:.0f} s\n", next->name, line.value("verdict", ""),
               line.value("seconds", 0.0));
  }
  fmt::print("{}{}", calibration_table(lines), done(*next) < 1 ? "\nRun it again to go on.\n" : "");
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
