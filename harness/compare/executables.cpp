#include "harness/compare/executables.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <set>

#include <poolbench/default_workers.hpp>

#include "base/child.hpp"
#include "harness/sweep/planner.hpp"
#include "harness/sweep/progress.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

constexpr const char* kGateWorkload = "spin:work=1us";

struct Side {
  std::string path;
  Json listing;
};

Side meet(const char* flag, const std::string& typed) {
  // A bare name means the file here if there is one, and otherwise a command on PATH.
  std::error_code ignored;
  const bool is_here = std::filesystem::is_regular_file(typed, ignored);
  Side side{is_here ? std::filesystem::absolute(typed).string() : typed};
  const ChildResult child = run_child({side.path, "list", "--json"}, std::chrono::seconds(20));
  const std::size_t start = std::min(child.output.find('{'), child.output.size());
  side.listing = Json::parse(child.output.substr(start), nullptr, false);
  if (!child.succeeded() || !side.listing.is_object() || !side.listing.contains("protocol")) {
    throw UsageError(fmt::format("{} {} is not a working poolbench command: `list --json` {}", flag,
                                 typed, child.account()));
  }
  return side;
}

// A runner is there for its own pools. Of ours, `polling` would be overloaded by the default load.
std::vector<std::string> default_gate_pools(const Side& baseline) {
  std::map<std::string, std::vector<std::string>> by_origin;
  for (const Json& pool : baseline.listing.at("pools")) {
    by_origin[pool.at("origin")].push_back(pool.at("name"));
  }
  std::erase(by_origin["own"], "polling");
  return by_origin[by_origin.contains("user") ? "user" : "own"];
}

struct Description {
  std::optional<Plan> plan;
  std::string refusal;
};

Description describe(const Side& side, const Flags& selection) {
  const ChildResult child =
      run_child(with_flags({side.path, "describe"}, selection), std::chrono::minutes(5));
  if (child.succeeded()) return {plan_from_json(Json::parse(child.report)), ""};
  const std::string message = boost::trim_copy(child.output);
  const std::string prefix = "poolbench: ";
  return {std::nullopt,
          message.starts_with(prefix) ? message.substr(prefix.size()) : child.account()};
}

Json workload_of(const PlannedCell& cell) {
  Json facts{{"version", cell.workload_version}};
  for (const auto& [key, value] : cell.parameters.items()) {
    if (!key.starts_with("pool.")) facts["parameters"][key] = value;
  }
  return facts;
}

// Adds the cells that both sides can run to `cells`, and a verdict for the others.
void match_cells(const Side& baseline, const Side& candidate, const Flags& selection,
                 std::vector<PlannedCell>& cells, Comparison& comparison) {
  const Description before = describe(baseline, selection);
  const Description after = describe(candidate, selection);
  if (!before.plan && !after.plan) throw UsageError(after.refusal);
  if (!before.plan) {
    comparison.warnings.push_back(
        fmt::format("Left out, since the baseline says: {}", before.refusal));
    return;
  }
  for (const PlannedCell& cell : before.plan->cells) {
    if (!cell.supported) continue;
    GateRow row{{cell.spec.pool, cell.workload, cell.spec.workers}};
    if (!after.plan || !after.plan->cells.front().supported) {
      row.verdict = Verdict::regression;
      row.reason = "the candidate lacks this cell: " + (after.plan ? kNoForkJoin : after.refusal);
    } else if (workload_of(cell) != workload_of(after.plan->cells.front())) {
      row.verdict = Verdict::invalid;
      row.reason = "the two executables have different versions of this workload";
    } else {
      cells.push_back(cell);
      continue;
    }
    comparison.rows.push_back(std::move(row));
  }
}

void run_gate(const PairedGate& gate, const std::vector<PlannedCell>& cells,
              std::optional<std::chrono::nanoseconds> budget, Comparison& comparison) {
  // A long trial, such as a replay, gets time for the first two looks and a confirmation.
  double total_s = 0;
  for (const PlannedCell& cell : cells) {
    total_s += gate.pairs ? 2.0 * *gate.pairs * cell.expected_s
                          : std::max(to_seconds(kBudgetPerCell), 2 * 40 * cell.expected_s);
  }
  if (budget) total_s = gate.pairs ? std::min(total_s, to_seconds(*budget)) : to_seconds(*budget);
  const auto total =
      std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(total_s));
  const auto end = gate.clock() + (budget ? *budget : gate.pairs ? std::chrono::days(3650) : total);

  Progress progress(cells.size(), total_s);
  progress.say(fmt::format("{} cell{} to compare, in {} {}.", cells.size(),
                           cells.size() == 1 ? "" : "s", gate.pairs ? "about" : "at most",
                           show_time_left(total_s)));
  auto cells_left = static_cast<std::int64_t>(cells.size());
  for (const PlannedCell& cell : cells) {
    progress.starting(benchmark_name(cell.spec.pool, cell.workload, cell.spec.workers),
                      total_s / static_cast<double>(cells.size()));
    const auto rows = gate.run({cell.spec.pool, cell.workload, cell.spec.workers}, cell.spec,
                               (end - gate.clock()) / cells_left--);
    comparison.rows.insert(comparison.rows.end(), rows.begin(), rows.end());
  }
}

}  // namespace

Plan plan_gate(const Flags& selection) {
  const unsigned cores = default_workers();
  // One CPU is left to the producer, which makes trials far steadier. Many short trials tell more
  // than a few long ones, because a process is one sample.
  const Preset preset{{{}, {kGateWorkload}, {std::clamp(cores - 1, 1U, 4U)}, {4}},
                      {},
                      1,
                      std::chrono::milliseconds(30)};
  Planner planner(parse_selection(selection), cores, calibrate_step().count(), run_own_trial);
  Plan plan = planner.outline(preset);
  if (plan.load > 0) planner.complete(plan);
  return plan;
}

Comparison compare_executables(const GateRequest& request) {
  const Selection selection = parse_selection(request.selection);
  const Side baseline = meet("--baseline", request.baseline);
  const Side candidate = meet("--candidate", request.candidate);
  Comparison comparison{request.baseline, request.candidate};
  const Json& old_protocol = baseline.listing.at("protocol");
  const Json& new_protocol = candidate.listing.at("protocol");
  if (old_protocol != kTrialProtocol || new_protocol != kTrialProtocol) {
    comparison.warnings.push_back(
        fmt::format("The trial protocols differ: baseline {}, candidate {}, this command {}.",
                    json_text(old_protocol), json_text(new_protocol), kTrialProtocol));
    return comparison;
  }

  std::vector<PlannedCell> cells;
  Flags one = request.selection;
  // Pool by pool and workload by workload, so that one missing name costs only its own cells.
  for (const auto& pool :
       selection.pools.empty() ? default_gate_pools(baseline) : selection.pools) {
    one["pools"] = pool;
    if (selection.workloads.empty()) match_cells(baseline, candidate, one, cells, comparison);
    for (const std::string& workload : selection.workloads) {
      one["workloads"] = workload;
      match_cells(baseline, candidate, one, cells, comparison);
    }
  }
  std::set<std::string> seen;
  std::erase_if(cells,
                [&](const PlannedCell& cell) { return !seen.insert(cell.identity()).second; });
  for (PlannedCell& cell : cells) cell.spec.step_ns = cells.front().spec.step_ns;

  const PairedGate gate{request.metrics,
                        [&](const TrialSpec& spec) { return run_trial_in(baseline.path, spec); },
                        [&](const TrialSpec& spec) { return run_trial_in(candidate.path, spec); },
                        [] { return Clock::now().time_since_epoch(); },
                        cells.size(),
                        request.pairs ? request.pairs : selection.rounds};
  run_gate(gate, cells, request.budget, comparison);
  return comparison;
}

}  // namespace poolbench::detail
