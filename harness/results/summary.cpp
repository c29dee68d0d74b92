#include "harness/results/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/quantities.hpp"
#include "harness/results/findings.hpp"
#include "harness/results/text_table.hpp"

namespace poolbench::detail {
namespace {

// Empty if no cell has a figure, unless `always`.
std::string matrix(const std::vector<const Cell*>& cells, const std::string& title,
                   const std::function<std::string(const Cell&)>& figure, bool always = false) {
  std::set<unsigned> sizes;
  for (const Cell* cell : cells) {
    if (cell->workers > 0) sizes.insert(cell->workers);
  }
  TextTable table{{title}};
  for (const unsigned workers : sizes) table.front().push_back(show_workers(workers));
  bool any = false;
  for (const Cell* cell : cells) {
    const std::string name = cell->pool + (cell->workers == 0 ? " (no workers)" : "");
    if (table.size() == 1 || table.back().front() != name) table.push_back({name});
    const std::string text = has_figures(cell->status) ? figure(*cell) : name_of(cell->status);
    any = any || (has_figures(cell->status) && !text.empty());
    table.back().resize(std::max<std::size_t>(sizes.size(), 1) + 1);
    table.back()[1 + std::distance(sizes.begin(), sizes.lower_bound(cell->workers))] = text;
  }
  return any || always ? "\n" + align_table(table) : "";
}

std::string marks(const Cell& cell) {
  const bool shed = cell.ever("rejected") || cell.ever("discarded");
  return std::string(shed ? " shed" : "") +
         (cell.ever("ran_inline") && cell.workers > 0 ? " inline" : "");
}

std::string throughput_figure(const Cell& cell) {
  const Estimate* speed = cell.find("tasks_per_s");
  if (speed == nullptr) return "";
  const double spread = 100 * (speed->high - speed->low) / 2 / speed->median;
  return show_count(speed->median) + (cell.trials > 1 ? fmt::format(" +-{:.0f}%", spread) : "") +
         marks(cell);
}

std::string latency_figure(const Cell& cell) {
  if (cell.status == Status::overloaded) return "overloaded";
  const Estimate* p99 = cell.find("p99_ns");
  if (p99 == nullptr) return "";
  return fmt::format("{} ({})", show_ns(p99->median), show_ns(cell.find("p99_steady_ns")->median));
}

std::string latency_title(const std::vector<const Cell*>& cells) {
  for (const Cell* cell : cells) {
    if (cell->parameters.contains("load")) {
      return fmt::format("P99 (steady) at {:g}% load", 100 * cell->parameters.value("load", 0.0));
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
  for (const Json& workload : results.at("workloads")) {
    const std::string label = workload.at("label");
    std::vector<const Cell*> cells;
    for (const Cell& cell : results.cells) {
      if (cell.workload == label) cells.push_back(&cell);
    }
    if (cells.empty()) continue;
    const std::string tables = matrix(cells, "tasks/s", throughput_figure) +
                               matrix(cells, latency_title(cells), latency_figure);
    text += fmt::format("\n== {}: {}\n{}\n", label, workload.value("description", ""),
                        tables.empty() ? matrix(cells, "", latency_figure, true) : tables);
    for (const Json& sentence : workload.at("findings")) {
      text += fmt::format("  {}\n", sentence.get<std::string>());
    }
  }

  TextTable sizes{{"smallest task at 50% efficiency", "workers", "task"}};
  for (const Json& curve : results.at("task_size")) {
    const Json& smallest = curve.at("smallest_ns");
    sizes.push_back({curve.at("pool"), curve.at("workers").dump(),
                     smallest.is_null() ? "none measured" : show_ns(smallest)});
  }
  if (sizes.size() > 1) text += "\n== task size\n\n" + align_table(sizes);

  std::string failures;
  for (const Cell& cell : results.cells) {
    if (!is_failure(cell.status)) continue;
    failures += fmt::format("  {}: {}: {}\n", cell.name(), name_of(cell.status), cell.reason);
  }
  return failures.empty() ? text : text + "\n== Failed cells\n\n" + failures;
}

std::string warnings_text(const Results& results) {
  std::string text;
  for (const Json& warning : results.at("warnings")) {
    text += fmt::format("warning: {}\n", warning.get<std::string>());
  }
  std::map<std::string, std::vector<const Cell*>> cells_by_warning;
  for (const Cell& cell : results.cells) {
    for (const std::string& warning : cell.warnings) cells_by_warning[warning].push_back(&cell);
  }
  for (const auto& [warning, cells] : cells_by_warning) {
    const std::string others =
        cells.size() > 1 ? fmt::format(" and {} more", cells.size() - 1) : "";
    text += fmt::format("warning: {} ({}{})\n", warning, cells.front()->name(), others);
  }
  return text;
}

}  // namespace poolbench::detail
