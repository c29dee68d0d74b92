#include "harness/compare/saved.hpp"

#include <fmt/core.h>

#include "harness/results/machine.hpp"

namespace poolbench::detail {
namespace {

std::string identity_of(const Cell& cell) {
  return cell_identity(cell.pool, cell.workload, cell.workers, cell.parameters);
}

bool mostly_sheds(const Cell& cell) {
  return std::ranges::any_of(std::array{"rejected", "discarded"}, [&](const char* metric) {
    return cell.find(metric) != nullptr && cell.find(metric)->median > 0;
  });
}

// A verdict that needs no statistics, if there is one.
std::optional<std::pair<Verdict, std::string>> judge_whole(const Cell& before, const Cell* after) {
  using enum Verdict;
  if (after == nullptr || after->status == Status::unsupported) {
    return {{regression, "the candidate lacks this cell"}};
  }
  if (before.workload_version != after->workload_version) {
    return {{invalid, "the two runs have different versions of this workload"}};
  }
  for (const auto& [cell, side, verdict] :
       {std::tuple{after, "candidate", regression}, {&before, "baseline", invalid}}) {
    if (is_failure(cell->status)) {
      return {{verdict, fmt::format("{} {}: {}", side, name_of(cell->status), cell->reason)}};
    }
  }
  if (after->status == Status::overloaded && before.status == Status::ok) {
    return {{regression, "the candidate is overloaded"}};
  }
  if (mostly_sheds(*after) && !before.ever("rejected") && !before.ever("discarded")) {
    return {{regression, "the candidate sheds tasks, and the baseline does not"}};
  }
  return std::nullopt;
}

void judge_metric(GateRow& row, std::vector<double> before, std::vector<double> after,
                  double risk) {
  // A count may be zero. So small a floor changes no other ratio.
  for (auto* values : {&before, &after}) {
    for (double& value : *values) value = std::max(value, 1e-6);
  }
  Estimate& ratio = row.ratio.emplace(estimate_factor(before, after, risk));
  for (double* end : {&ratio.median, &ratio.low, &ratio.high}) *end = bounded_ratio(1, *end);
  row.pairs = std::min(before.size(), after.size());
  if (shift_rank(before.size(), after.size(), risk) == 0) {
    row.reason = "too few trials for an interval; run with more --rounds or fewer cells";
    return;
  }
  row.verdict = row.gated->judge(ratio);
  if (row.verdict == Verdict::inconclusive) row.reason = "the interval spans the margin";
}

void warn_of_differences(Comparison& comparison, const Results& baseline,
                         const Results& candidate) {
  comparison.warnings.emplace_back(
      "Saved runs are unpaired, so drift of the machine between them looks like a change; "
      "--baseline and --candidate rule that out.");
  for (const auto& change :
       differences(baseline.context(), candidate.context(),
                   {"cpu_model", "usable_cores", "kernel", "compiler", "flags"})) {
    comparison.warnings.push_back(fmt::format("The machine's {}.", change));
  }
  for (const auto& change : differences(baseline.at("plan"), candidate.at("plan"),
                                        {"rounds", "duration_ns", "load", "seed", "trace"})) {
    comparison.warnings.push_back(fmt::format("The plan's {}.", change));
  }
}

}  // namespace

Comparison compare_saved(const Results& baseline, const Results& candidate,
                         const std::vector<GatedMetric>& metrics) {
  Comparison comparison{.paired = false};
  const auto protocol = [](const Results& run) {
    return run.document.at("poolbench").value("protocol", 1);
  };
  if (protocol(baseline) != protocol(candidate)) {
    comparison.warnings.emplace_back("The two runs measured by different trial protocols.");
    return comparison;
  }
  warn_of_differences(comparison, baseline, candidate);

  std::map<std::string, const Cell*> candidates;
  for (const Cell& cell : candidate.cells) candidates[identity_of(cell)] = &cell;
  const double risk = kGateRisk / static_cast<double>(baseline.cells.size() * metrics.size());
  for (const Cell& before : baseline.cells) {
    const auto match = candidates.extract(identity_of(before));
    const Cell* after = match ? match.mapped() : nullptr;
    if (before.status == Status::unsupported) continue;
    const CellName name{before.pool, before.workload, before.workers};
    if (const auto whole = judge_whole(before, after)) {
      comparison.rows.push_back({.cell = name, .verdict = whole->first, .reason = whole->second});
      continue;
    }
    for (const GatedMetric& gated : metrics) {
      const char* metric = gated.metric->name;
      const auto old_values = baseline.trial_values(before, metric);
      const auto new_values = candidate.trial_values(*after, metric);
      if (old_values.empty()) continue;
      GateRow& row = comparison.rows.emplace_back(GateRow{name, gated});
      if (new_values.empty()) {
        row.verdict = Verdict::invalid;
        row.reason = "the candidate did not measure this metric";
      } else if (before.find(metric) == nullptr) {
        row.reason = "the baseline is overloaded; lower the rate or add workers";
      } else {
        judge_metric(row, old_values, new_values, risk);
      }
    }
  }
  if (!candidates.empty()) {
    comparison.warnings.push_back(fmt::format(
        "The plans differ: {} of the candidate's cells have no baseline.", candidates.size()));
  }
  return comparison;
}

}  // namespace poolbench::detail
