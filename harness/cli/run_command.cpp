#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/quantities.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/output/charts.hpp"
#include "harness/output/summary.hpp"
#include "harness/store/results_file.hpp"
#include "harness/sweep/run.hpp"

namespace poolbench::detail {
namespace {

int run_and_show(const RunRequest& request, bool draw) {
  const Results results = run_into_folder(request);
  fmt::print("{}\n", summary_text(results));
  std::fflush(stdout);
  fmt::print(stderr, "{}Results: {}\n", warnings_text(results),
             (request.folder / kResultsFile).string());
  if (!results.complete) {
    fmt::print(stderr, "Interrupted. To finish: {}\n",
               shell_line({program_invocation_name, "run", "--resume", "--out", request.folder}));
    return kExitInterrupted;
  }
  if (draw) try_to_draw_charts({"report", request.folder});
  const bool failed =
      std::ranges::any_of(results.cells, [](const Cell& cell) { return is_failure(cell.status); });
  return failed ? kExitFinding : kExitFine;
}

Action declare_run(CLI::App& app) {
  FlagSet flags(app, std::to_array<FlagHelp>({
                         {"preset", "NAME", "quick, standard (the default) or full"},
                         {"budget", "DURATION", "Start no further round after this time"},
                         {"out", "DIR", "Where results go; results/latest by default"},
                     }));
  flags.add_config(app);
  const auto* resume = add_switch(app, "--resume", "Finish the run that --out holds");
  const auto* no_report = add_switch(app, "--no-report", "Draw no charts");
  flags.add(app, kSelectionFlags);
  return [=] {
    Flags typed = flags.values();
    RunRequest request{parse_selection(typed),
                       {},
                       take_flag(typed, "out", "results/latest"),
                       static_cast<bool>(*resume)};
    if (typed.contains("preset"))
      request.preset = parse_name<PresetName>("preset", typed.at("preset"), kPresetNames);
    if (typed.contains("budget")) {
      request.budget = parse_duration("--budget", typed.at("budget"), std::chrono::seconds(1),
                                      std::chrono::hours(240));
    }
    return run_and_show(request, !*no_report);
  };
}

const bool kRunAdded =
    add_command({"run", 2, "Sweep pools over workloads and thread counts", declare_run});

}  // namespace
}  // namespace poolbench::detail
