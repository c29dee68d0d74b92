#include "harness/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/quantities.hpp"
#include "harness/output/text_table.hpp"

namespace poolbench::detail {
namespace {

// Empty if no cell has a figure, unless `always`.
std::string matrix(const std::vector<const Cell*>& cells, const std::string& title,
                   const std::function<std::string(const Cell&)>& figure, bool always = false) {
  std::set<unsigned> sizes;
  for (const Cell* cell : cells) {
    if (cell->key.workers > 0) sizes.insert(cell->key.workers);
  }
  TextTable table{{title}};
  for (const unsigned workers : sizes) table.front().push_back(counted(workers, "worker"));
  bool any = false;
  for (const Cell* cell : cells) {
    const std::string name =
        cell->key.pool.text() + (cell->key.workers == 0 ? " (no workers)" : "");
    if (table.size() == 1 || table.back().front() != name) table.push_back({name});
    const std::string text = has_figures(cell->status) ? figure(*cell) : name_of(cell->status);
    any = any || (has_figures(cell->status) && !text.empty());
    table.back().resize(std::max<std::size_t>(sizes.size(), 1) + 1);
    table.back()[1 + std::distance(sizes.begin(), sizes.lower_bound(cell->key.workers))] = text;
  }
  return any || always ? "\n" + align_table(table) : "";
}

std::string marks(const Cell& cell) {
  return std::string(cell.shed() > 0 ? " shed" : "") + (cell.ran_inline() ? " inline" : "");
}

std::string throughput_figure(const Cell& cell) {
  const Estimate* speed = cell.metrics.find(metrics::kTasksPerS);
  if (speed == nullptr) return "";
  const double spread = 100 * (speed->high - speed->low) / 2 / speed->median;
  return show_count(speed->median) + (cell.trials > 1 ? fmt::format(" +-{:.0f}%", spread) : "") +
         marks(cell);
}

std::string latency_figure(const Cell& cell) {
  if (cell.status == Status::overloaded) return "overloaded";
  const Estimate* p99 = cell.metrics.find(metrics::kP99Ns);
  if (p99 == nullptr) return "";
  return fmt::format("{} ({})", show_ns(p99->median),
                     show_ns(cell.metrics.find(metrics::kP99SteadyNs)->median));
}

std::string latency_title(const std::vector<const Cell*>& cells, double load) {
  for (const Cell* cell : cells) {
    if (cell->settings.workload.contains("load") && load > 0) {
      return fmt::format("P99 (steady) at {:g}% load", 100 * load);
    }
    if (cell->offered_per_s > 0) {
      return fmt::format("P99 (steady) at {}/s", show_count(cell->offered_per_s));
    }
  }
  return "";
}

}  // namespace

std::string summary_text(const Results& results) {
  std::string text;
  for (const auto& [label, description, kind] : results.plan.workloads) {
    std::vector<const Cell*> cells;
    for (const Cell& cell : results.cells) {
      if (cell.key.workload == label) cells.push_back(&cell);
    }
    if (cells.empty()) continue;
    const std::string tables =
        matrix(cells, "tasks/s", throughput_figure) +
        matrix(cells, latency_title(cells, results.plan.load), latency_figure);
    text += fmt::format("\n== {}: {}\n{}\n", label.text(), description,
                        tables.empty() ? matrix(cells, "", latency_figure, true) : tables);
    for (const std::string& sentence : results.findings.at(label))
      text += fmt::format("  {}\n", sentence);
  }

  TextTable sizes{{"smallest task at 50% efficiency", "workers", "task"}};
  for (const TaskSizeCurve& curve : results.task_size) {
    sizes.push_back(
        {curve.pool.text(), std::to_string(curve.workers),
         curve.smallest_ns ? show_ns(static_cast<double>(*curve.smallest_ns)) : "none measured"});
  }
  if (sizes.size() > 1) text += "\n== task size\n\n" + align_table(sizes);

  std::string failures;
  for (const Cell& cell : results.cells) {
    if (!is_failure(cell.status)) continue;
    failures += fmt::format("  {}: {}: {}\n", cell.key.name(), name_of(cell.status), cell.reason);
  }
  return failures.empty() ? text : text + "\n== Failed cells\n\n" + failures;
}

std::string warnings_text(const Results& results) {
  std::string text;
  for (const std::string& warning : results.warnings) text += fmt::format("warning: {}\n", warning);
  std::map<std::string, std::vector<const Cell*>> cells_by_warning;
  for (const Cell& cell : results.cells) {
    for (const std::string& warning : cell.warnings) cells_by_warning[warning].push_back(&cell);
  }
  for (const auto& [warning, cells] : cells_by_warning) {
    const std::string others =
        cells.size() > 1 ? fmt::format(" and {} more", cells.size() - 1) : "";
    text += fmt::format("warning: {} ({}{})\n", warning, cells.front()->key.name(), others);
  }
  return text;
}

}  // namespace poolbench::detail
