#include "harness/results/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/results/metrics.hpp"

namespace poolbench::detail {
namespace {

using Entrants = std::vector<const Cell*>;

// Closer than this is a tie even where intervals are narrow, or absent after one round.
constexpr double kNotableGap = 1.02;

double gap(const Estimate& a, const Estimate& b) {
  return std::max(a.median, b.median) / std::min(a.median, b.median);
}

bool level(const Estimate& a, const Estimate& b) {
  return a.overlaps(b) || gap(a, b) < kNotableGap;
}

// Each pool's best cell, best first.
Entrants rank(Entrants cells, const Metric& metric) {
  std::erase_if(cells, [&](const Cell* cell) { return cell->find(metric.name) == nullptr; });
  const double sign = metric.better == Metric::Better::higher ? -1 : 1;
  std::ranges::sort(cells, {}, [&](const Cell* cell) {
    return std::pair(sign * cell->find(metric.name)->median, cell);
  });
  std::set<std::string> seen;
  std::erase_if(cells, [&](const Cell* cell) { return !seen.insert(cell->pool).second; });
  return cells;
}

std::string who_leads(const Entrants& ranking, const Metric& metric, const std::string& what) {
  const Cell& first = *ranking.front();
  const Estimate& best = *first.find(metric.name);
  const std::string figure =
      fmt::format("{} with {}", metric.show(best.median), show_workers(first.workers));
  if (ranking.size() == 1) return fmt::format("{} has its {}, {}.", first.pool, what, figure);

  std::vector<std::string> tied;
  const Cell* next = nullptr;
  for (const Cell* cell : ranking) {
    if (level(*cell->find(metric.name), best)) {
      tied.push_back(cell->pool);
    } else if (next == nullptr) {
      next = cell;
    }
  }
  if (next == nullptr) return fmt::format("All pools tie for the {}, at best {}.", what, figure);
  const std::string lead =
      fmt::format("{:.2f} times better than {}{}", gap(best, *next->find(metric.name)), next->pool,
                  first.trials < 3 ? ", though so few rounds cannot rule out noise" : "");
  if (tied.size() == 1)
    return fmt::format("{} has the {}: {}, {}.", first.pool, what, figure, lead);
  return fmt::format("{} tie for the {}: at best {}, {}.", list_in_words(tied), what, figure, lead);
}

std::string where_gains_end(Entrants cells, const Cell& peak) {
  std::erase_if(cells, [&](const Cell* cell) { return cell->pool != peak.pool; });
  if (cells.size() < 2) return "";
  std::ranges::sort(cells, {}, &Cell::workers);
  constexpr double kNearlyAll = 0.9;
  const Cell& knee = **std::ranges::find_if(cells, [&](const Cell* cell) {
    return cell->find("tasks_per_s")->median >= kNearlyAll * peak.find("tasks_per_s")->median;
  });
  const auto cost = [](const Cell& cell) {
    return find_metric("cpu_ns_per_task").show(cell.find("cpu_ns_per_task")->median);
  };
  if (&knee == cells.back()) {
    return fmt::format(
        "{} still gains at {}, the most measured, where a task costs {} of CPU against {} with {}.",
        peak.pool, show_workers(knee.workers), cost(knee), cost(*cells.front()),
        cells.front()->workers);
  }
  return fmt::format(
      "More than {} add{} little for {}: a task costs {} of CPU there, and {} with {}.",
      show_workers(knee.workers), knee.workers == 1 ? "s" : "", peak.pool, cost(knee),
      cost(*cells.back()), cells.back()->workers);
}

std::string cpu_under_load(Entrants cells, const Cell& quickest) {
  std::erase_if(cells, [&](const Cell* cell) {
    return cell->workers != quickest.workers || cell->status != Status::ok;
  });
  const Metric& cores = find_metric("worker_cores");
  const Entrants ranking = rank(cells, cores);
  if (ranking.size() < 2) return "";
  const auto used = [&](const Cell& cell) { return cores.show(cell.find(cores.name)->median); };
  return fmt::format("Under that load, with {}, CPU use runs from {} ({}) to {} ({}).",
                     show_workers(quickest.workers), used(*ranking.front()), ranking.front()->pool,
                     used(*ranking.back()), ranking.back()->pool);
}

}  // namespace

std::vector<std::string> findings(const std::vector<Cell>& cells, const std::string& workload) {
  Entrants fair;
  for (const Cell& cell : cells) {
    if (cell.workload == workload && has_figures(cell.status) && cell.workers > 0 &&
        !cell.ever("ran_inline") && !cell.ever("rejected") && !cell.ever("discarded")) {
      fair.push_back(&cell);
    }
  }
  std::vector<std::string> sentences;
  const Metric& throughput = find_metric("tasks_per_s");
  if (const Entrants ranking = rank(fair, throughput); !ranking.empty()) {
    sentences.push_back(who_leads(ranking, throughput, "highest throughput"));
    sentences.push_back(where_gains_end(fair, *ranking.front()));
  }
  // Steady P99 would hide the surge, which is what a step load is about.
  const bool surges = !fair.empty() && !fair.front()->timeline.empty();
  const Metric& tail = find_metric(surges ? "p99_ns" : "p99_steady_ns");
  if (const Entrants ranking = rank(fair, tail); !ranking.empty()) {
    sentences.push_back(who_leads(ranking, tail, surges ? "lowest P99" : "lowest steady P99"));
    sentences.push_back(cpu_under_load(fair, *ranking.front()));
  }
  std::erase(sentences, "");
  return sentences;
}

std::string show_workers(unsigned workers) {
  return fmt::format("{} worker{}", workers, workers == 1 ? "" : "s");
}

std::string list_in_words(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

}  // namespace poolbench::detail
