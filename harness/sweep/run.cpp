#include "harness/sweep/run.hpp"

#include <fmt/format.h>

#include <poolbench/default_workers.hpp>

#include "base/child.hpp"
#include "base/files.hpp"
#include "harness/results/journal.hpp"
#include "harness/results/machine.hpp"
#include "harness/sweep/planner.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

constexpr const char* kJournalFile = "journal.jsonl";

struct Run {
  Json context;
  Plan plan;
  std::vector<FinishedTrial> trials{};
};

std::string repeat_command(const Flags& flags) {
  return shell_line(with_flags({program_invocation_short_name, "run"}, flags));
}

bool has_journal(const std::filesystem::path& folder) {
  std::error_code missing;
  const auto size = std::filesystem::file_size(folder / kJournalFile, missing);
  return !missing && size > 0;
}

Run plan_run(const RunRequest& request) {
  const unsigned cores = default_workers();
  const auto* preset = find_flag(request.flags, "preset");
  Planner planner(parse_selection(request.flags), cores, calibrate_step().count(), run_own_trial);
  Run run{machine_context(), planner.outline(make_preset(preset ? *preset : "standard", cores))};
  run.context["seed"] = run.plan.seed;
  run.plan.command = repeat_command(request.flags);

  std::error_code unreachable;
  if (has_journal(request.folder) ||
      std::filesystem::exists(request.folder / kResultsFile, unreachable)) {
    throw UsageError(fmt::format("{} already holds results; choose another --out{}",
                                 request.folder.string(),
                                 has_journal(request.folder) ? ", or add --resume" : ""));
  }
  prepare_folder(request.folder);
  planner.complete(run.plan);
  return run;
}

Run read_run(const Journal& journal, const RunRequest& request) {
  const std::string refusal = "cannot resume " + request.folder.string();
  if (journal.lines().empty()) throw UsageError(refusal + ": its journal holds no plan");
  Run run;
  try {
    const Json& header = journal.lines().front();
    if (header.at("format") != kResultsFormat || header.at("protocol") != kTrialProtocol) {
      throw UsageError(refusal + ": another version of poolbench began it");
    }
    run = {header.at("context"), plan_from_json(header.at("plan"))};
    for (auto line = journal.lines().begin() + 1; line != journal.lines().end(); ++line) {
      run.trials.push_back({line->at("cell"), line->at("round"), line->at("trial")});
      std::ignore = run.plan.cells.at(run.trials.back().cell);
    }
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("{}: its journal is damaged: {}", refusal, error.what()));
  } catch (const std::out_of_range&) {
    throw UsageError(refusal + ": its journal names a cell that is not in its plan");
  }
  if (!request.flags.empty() && repeat_command(request.flags) != run.plan.command) {
    throw UsageError(
        fmt::format("{} with another selection; it was begun as: {}", refusal, run.plan.command));
  }
  const auto changes =
      differences(run.context, machine_context(),
                  {"executable", "cpu_model", "usable_cores", "commit", "compiler", "flags"});
  if (!changes.empty()) {
    throw UsageError(fmt::format("{}, because its trials would not be comparable: {}", refusal,
                                 fmt::join(changes, "; ")));
  }
  if (run.plan.trace.is_object()) {
    // Run from another folder, every remaining trial would fail to find the file.
    const std::size_t tasks = load_trace(*run.plan.cells.front().spec.trace).due.size();
    if (run.plan.trace.at("tasks") != tasks) throw UsageError(refusal + ": the trace has changed");
  }
  return run;
}

}  // namespace

RunOutcome run_into_folder(const RunRequest& request) {
  const bool resuming = request.resume && has_journal(request.folder);
  if (request.resume && !resuming && request.flags.empty()) {
    throw UsageError(request.folder.string() + " holds no run to resume");
  }
  Run run = resuming ? Run() : plan_run(request);
  Journal journal(request.folder / kJournalFile);
  if (resuming) {
    run = read_run(journal, request);
  } else {
    if (!journal.lines().empty()) throw UsageError("another run took " + request.folder.string());
    journal.append({{"format", kResultsFormat},
                    {"protocol", kTrialProtocol},
                    {"context", run.context},
                    {"plan", plan_to_json(run.plan)}});
  }

  const Disturbances disturbances;
  RunOutcome outcome;
  const std::size_t trials_before = run.trials.size();
  try {
    run_sweep(run.plan, run.trials, run_own_trial, [&](FinishedTrial trial) {
      journal.append({{"cell", trial.cell}, {"round", trial.round}, {"trial", trial.result}});
      run.trials.push_back(std::move(trial));
    });
  } catch (const Interrupted&) {
    outcome.interrupted = true;
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("{}; {} finished trials are kept for --resume",
                                         error.what(), run.trials.size()));
  }
  outcome.results = assemble_results(run.context, run.plan, run.trials, disturbances.warnings());
  const auto path = request.folder / kResultsFile;
  const bool saved_already = outcome.results.at("complete") && run.trials.size() == trials_before &&
                             std::filesystem::exists(path) && load_results(path).at("complete");
  if (!saved_already) write_file(path, json_text(outcome.results.document) + '\n');
  return outcome;
}

}  // namespace poolbench::detail
