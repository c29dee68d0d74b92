#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <limits>
#include <memory>
#include <random>

#include "base/quantities.hpp"
#include "harness/check/runner.hpp"
#include "harness/cli/commands.hpp"
#include "harness/output/check_output.hpp"

namespace poolbench::detail {
namespace {

// The flags that `check` passes on to each scenario's process.
struct ProbeFlags {
  std::string seed = std::to_string(std::random_device()());
  std::string timeout = spell_duration(check::kUsualPatience);

  void declare(CLI::App& flags) {
    flags.add_option("--seed", seed, "Seeds the scenarios' sizes and pauses (default: random)")
        ->type_name("N");
    flags.add_option("--timeout", timeout, "How long a pool may make no progress")
        ->type_name("DURATION")
        ->capture_default_str();
  }

  [[nodiscard]] std::uint64_t parsed_seed() const {
    return parse_integer("--seed", seed, 0, std::numeric_limits<std::int64_t>::max());
  }
};

Action declare_check(CLI::App& flags) {
  const auto request = std::make_shared<check::Request>();
  const auto probe = std::make_shared<ProbeFlags>();
  flags.add_option("--pools", request->pools, "The pools to check (default: all)")
      ->delimiter(',')
      ->type_name("LIST");
  flags.add_option("--scenarios", request->scenarios, "The scenarios to run (default: all)")
      ->delimiter(',')
      ->type_name("LIST");
  probe->declare(flags);
  const CLI::Option* json = flags.add_flag("--json")->description("Print one JSON object");
  return [request, probe, json] {
    for (auto* names : {&request->pools, &request->scenarios}) {
      if (names->size() == 1 && normalized(names->front()) == "all") names->clear();
    }
    request->seed = probe->parsed_seed();
    request->patience = parse_duration("--timeout", probe->timeout, std::chrono::milliseconds(500),
                                       std::chrono::hours(1));
    const check::Report report = check::run_check(*request);
    fmt::print("{}", *json ? check::as_json(report) : check::as_text(report));
    return report.passed() ? kExitFine : kExitFinding;
  };
}

Action declare_check_scenario(CLI::App& flags) {
  const auto probe = std::make_shared<ProbeFlags>();
  const CLI::Option* pool = flags.add_option("pool")->required();
  const CLI::Option* scenario = flags.add_option("scenario")->required();
  const CLI::Option* allowance = flags.add_option("--allowance")
                                     ->description("When to cut the scenario short")
                                     ->default_str("1h");
  probe->declare(flags);
  return [=]() -> int {
    check::run_scenario(pool->as<std::string>(), scenario->as<std::string>(), probe->parsed_seed(),
                        {.patience = parse_duration("--timeout", probe->timeout),
                         .allowance = parse_duration("--allowance", allowance->as<std::string>())});
  };
}

const bool kCheckAdded = add_command(
    {"check", 5, "Look for lost tasks, hangs and other faults in pools", declare_check});
const bool kCheckScenarioAdded = add_command(
    {check::kScenarioCommand, 0, "Run one scenario in this process", declare_check_scenario});

}  // namespace
}  // namespace poolbench::detail
