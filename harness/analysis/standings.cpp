#include "harness/analysis/standings.hpp"

#include <algorithm>

#include "harness/analysis/gate.hpp"
#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

std::vector<const Metric*> criteria_for(const PlannedWorkload& workload) {
  using namespace metrics;
  if (!workload.phases.latency) return {&kTasksPerS, &kCpuNsPerTask};
  if (!workload.phases.throughput) return {&kP50Ns, &kP99QuietNs, &kWorkerCores};
  // In a closed loop a quicker pool does more tasks, so its cores say little.
  return {&kTasksPerS, &kP50Ns, &kP99QuietNs,
          workload.closed_loop ? &kCpuNsPerTask : &kWorkerCores};
}

std::vector<double> paired_ratios(const Cell& cell, const Cell& other, const Metric& metric) {
  std::vector<double> ratios;
  for (const Cell* each : {&cell, &other}) {
    // A pool that did not keep up did less of the work, so only its throughput says anything.
    const bool behind = each->status == Status::overloaded && &metric != &metrics::kTasksPerS;
    if (behind || !each->metrics.find(metric)) return ratios;
  }
  for (const TrialRecord& ours : cell.records) {
    const auto theirs =
        std::ranges::lower_bound(other.records, ours.round, {}, &TrialRecord::round);
    if (theirs == other.records.end() || theirs->round != ours.round) continue;
    if (ours.metrics.find(metric) && theirs->metrics.find(metric)) {
      const double below = theirs->metrics.at(metric);
      const double above = ours.metrics.at(metric);
      ratios.push_back(above > 0 && below > 0 ? above / below : bounded_ratio(below, above));
    }
  }
  return ratios;
}

const Cell* best_on(const std::vector<const Cell*>& cells, const Metric& metric) {
  const Cell* best = cells.front();
  for (const Cell* cell : cells) {
    if (!best->metrics.find(metric) || shortfall(*best, *cell, metric) > 1) best = cell;
  }
  return best;
}

// Keeps those within the margin of the best on each criterion in turn.
const Cell* find_leader(std::vector<const Cell*> cells,
                        const std::vector<const Metric*>& criteria) {
  const auto is_overloaded = [](const Cell* cell) { return cell->status == Status::overloaded; };
  if (!std::ranges::all_of(cells, is_overloaded)) std::erase_if(cells, is_overloaded);
  for (const Metric* metric : criteria) {
    const Cell* best = best_on(cells, *metric);
    std::erase_if(cells, [&](const Cell* cell) {
      return shortfall(*cell, *best, *metric) > 1 + metric->margin();
    });
  }
  return best_on(cells, *criteria.back());
}

Comparison::Verdict judge(const Comparison& comparison) {
  using enum Comparison::Verdict;
  const Estimate lead = comparison.lead();
  const double limit = 1 + comparison.metric->margin();
  if (!comparison.has_interval) return undecided;
  if (lead.low >= 1 / limit && lead.high <= limit) return same;
  // An interval that only just excludes 1 is how equal pools come to be told apart.
  const double clear = 1 + comparison.metric->margin() / 5;
  if (lead.low > clear && lead.median > limit) return worse;
  return lead.high < 1 / clear && lead.median < 1 / limit ? better : undecided;
}

Standing rank_size(const std::vector<const Cell*>& cells, std::size_t planned,
                   const std::vector<const Metric*>& criteria, bool fixed_rounds) {
  Standing standing{find_leader(cells, criteria)};
  for (const Cell* cell : cells) {
    if (cell->status == Status::overloaded) standing.overloaded.push_back(cell->key.pool);
    if (cell == standing.leader) continue;
    // Any of the others might have become the leader, so the interval must hold against each.
    const double risk = kComparisonRisk / static_cast<double>(planned - 1);
    for (const Metric* metric : criteria) {
      std::vector<double> ratios = paired_ratios(*cell, *standing.leader, *metric);
      const std::size_t rounds = ratios.size();
      if (rounds == 0) continue;
      const std::size_t rank = (fixed_rounds ? median_rank : sequential_rank)(rounds, risk);
      Comparison& comparison = standing.comparisons.emplace_back(
          Comparison{cell->key, standing.leader->key.pool, metric,
                     between_ranks(std::move(ratios), rank), rounds, rank > 0});
      comparison.verdict = judge(comparison);
    }
  }
  return standing;
}

}  // namespace

std::optional<double> shortfall(const Cell& cell, const Cell& other, const Metric& metric) {
  const std::vector<double> ratios = paired_ratios(cell, other, metric);
  if (ratios.empty()) return std::nullopt;
  return metric.better == Metric::Better::lower ? median(ratios) : 1 / median(ratios);
}

Standings::Standings(const Plan& plan, const PlannedWorkload& workload,
                     std::span<const Cell* const> cells)
    : criteria(criteria_for(workload)) {
  std::map<unsigned, std::size_t> planned;
  for (const PlannedCell& cell : plan.cells) {
    if (cell.supported && cell.spec.cell.workload == workload.label)
      ++planned[cell.spec.cell.workers];
  }
  std::map<unsigned, std::vector<const Cell*>> ranked;
  for (const Cell* cell : cells) {
    if (plan.paired && cell->is_ranked()) ranked[cell->key.workers].push_back(cell);
  }
  std::vector<const Cell*> leaders;
  for (const auto& [workers, entrants] : ranked) {
    const Cell* leader =
        (by_size[workers] = rank_size(entrants, planned.at(workers), criteria, plan.rounds > 0))
            .leader;
    if (leader->status == Status::ok) leaders.push_back(leader);
  }
  if (leaders.empty()) return;
  const Metric& first = *criteria.front();
  const Cell* peak = best_on(leaders, first);
  const double enough = 1 + std::max(kGainFromWorkers, first.margin());
  const Cell* smallest = *std::ranges::find_if(leaders, [&](const Cell* leader) {
    return leader == peak || shortfall(*leader, *peak, first).value_or(kHugeRatio) <= enough;
  });
  best = &by_size.at(smallest->key.workers);
}

}  // namespace poolbench::detail
