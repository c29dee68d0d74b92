#include "harness/analysis/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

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
  std::erase_if(cells, [&](const Cell* cell) { return cell->metrics.find(metric) == nullptr; });
  const double sign = metric.better == Metric::Better::higher ? -1 : 1;
  std::ranges::sort(cells, {}, [&](const Cell* cell) {
    return std::pair(sign * cell->metrics.find(metric)->median, cell);
  });
  std::set<std::string> seen;
  std::erase_if(cells,
                [&](const Cell* cell) { return !seen.insert(cell->key.pool.text()).second; });
  return cells;
}

std::string who_leads(const Entrants& ranking, const Metric& metric, const std::string& what) {
  const Cell& first = *ranking.front();
  const Estimate& best = *first.metrics.find(metric);
  const std::string figure =
      fmt::format("{} with {}", metric.show(best.median), counted(first.key.workers, "worker"));
  if (ranking.size() == 1)
    return fmt::format("{} has its {}, {}.", first.key.pool.text(), what, figure);

  std::vector<std::string> tied;
  const Cell* next = nullptr;
  for (const Cell* cell : ranking) {
    if (level(*cell->metrics.find(metric), best)) {
      tied.push_back(cell->key.pool.text());
    } else if (next == nullptr) {
      next = cell;
    }
  }
  if (next == nullptr) return fmt::format("All pools tie for the {}, at best {}.", what, figure);
  const std::string lead =
      fmt::format("{:.2f} times better than {}{}", gap(best, *next->metrics.find(metric)),
                  next->key.pool.text(),
                  first.trials < 3 ? ", though so few rounds cannot rule out noise" : "");
  if (tied.size() == 1)
    return fmt::format("{} has the {}: {}, {}.", first.key.pool.text(), what, figure, lead);
  return fmt::format("{} tie for the {}: at best {}, {}.", list_in_words(tied), what, figure, lead);
}

std::string where_gains_end(Entrants cells, const Cell& peak) {
  std::erase_if(cells,
                [&](const Cell* cell) { return cell->key.pool.text() != peak.key.pool.text(); });
  if (cells.size() < 2) return "";
  std::ranges::sort(cells, {}, &Cell::key);
  constexpr double kNearlyAll = 0.9;
  const Cell& knee = **std::ranges::find_if(cells, [&](const Cell* cell) {
    return cell->metrics.find(metrics::kTasksPerS)->median >=
           kNearlyAll * peak.metrics.find(metrics::kTasksPerS)->median;
  });
  const auto cost = [](const Cell& cell) {
    return metrics::kCpuNsPerTask.show(cell.metrics.find(metrics::kCpuNsPerTask)->median);
  };
  if (&knee == cells.back()) {
    return fmt::format(
        "{} still gains at {}, the most measured, where a task costs {} of CPU against {} with {}.",
        peak.key.pool.text(), counted(knee.key.workers, "worker"), cost(knee), cost(*cells.front()),
        cells.front()->key.workers);
  }
  return fmt::format(
      "More than {} add{} little for {}: a task costs {} of CPU there, and {} with {}.",
      counted(knee.key.workers, "worker"), knee.key.workers == 1 ? "s" : "", peak.key.pool.text(),
      cost(knee), cost(*cells.back()), cells.back()->key.workers);
}

std::string cpu_under_load(Entrants cells, const Cell& quickest) {
  std::erase_if(cells, [&](const Cell* cell) {
    return cell->key.workers != quickest.key.workers || cell->status != Status::ok;
  });
  const Metric& cores = metrics::kWorkerCores;
  const Entrants ranking = rank(cells, cores);
  if (ranking.size() < 2) return "";
  const auto used = [&](const Cell& cell) { return cores.show(cell.metrics.find(cores)->median); };
  return fmt::format("Under that load, with {}, CPU use runs from {} ({}) to {} ({}).",
                     counted(quickest.key.workers, "worker"), used(*ranking.front()),
                     ranking.front()->key.pool.text(), used(*ranking.back()),
                     ranking.back()->key.pool.text());
}

}  // namespace

std::vector<std::string> findings(const std::vector<Cell>& cells, const Label& workload) {
  Entrants fair;
  for (const Cell& cell : cells) {
    if (cell.key.workload == workload && has_figures(cell.status) && cell.key.workers > 0 &&
        !cell.ran_inline() && cell.shed() == 0) {
      fair.push_back(&cell);
    }
  }
  std::vector<std::string> sentences;
  const Metric& throughput = metrics::kTasksPerS;
  if (const Entrants ranking = rank(fair, throughput); !ranking.empty()) {
    sentences.push_back(who_leads(ranking, throughput, "highest throughput"));
    sentences.push_back(where_gains_end(fair, *ranking.front()));
  }
  // Steady P99 would hide the surge, which is what a step load is about.
  const bool surges = !fair.empty() && !fair.front()->timeline.empty();
  const Metric& tail = surges ? metrics::kP99Ns : metrics::kP99SteadyNs;
  if (const Entrants ranking = rank(fair, tail); !ranking.empty()) {
    sentences.push_back(who_leads(ranking, tail, surges ? "lowest P99" : "lowest steady P99"));
    sentences.push_back(cpu_under_load(fair, *ranking.front()));
  }
  std::erase(sentences, "");
  return sentences;
}

}  // namespace poolbench::detail
