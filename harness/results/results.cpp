#include "harness/results/results.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "base/usage_error.hpp"
#include "harness/results/findings.hpp"
#include "harness/results/metrics.hpp"
#include "harness/results/task_size.hpp"

namespace poolbench::detail {
namespace {

void add_benchmark_rows(Json& rows, const Cell& cell, std::size_t family,
                        const std::vector<TrialResult>& trials) {
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const TrialResult& trial = trials[i];
    if (!has_figures(trial.status)) continue;
    Json row{{"name", cell.name()},
             {"run_name", cell.name()},
             {"run_type", "iteration"},
             {"family_index", family},
             {"per_family_instance_index", 0},
             {"repetitions", trials.size()},
             {"repetition_index", i},
             {"threads", 1},
             {"iterations", 1},
             {"real_time", trial.real_time_ns()},
             {"cpu_time", trial.value("cpu_ns_per_task")},
             {"time_unit", "ns"},
             {"label", name_of(trial.status)},
             {"workers", cell.workers}};
    row.update(trial.metrics);
    rows.push_back(std::move(row));
  }
}

Json metric_list() {
  Json list;
  for (const Metric& metric : kMetrics) {
    list.push_back({{"name", metric.name},
                    {"unit", metric.unit},
                    {"better", metric.direction()},
                    {"description", metric.description}});
  }
  return list;
}

}  // namespace

std::vector<double> Results::trial_values(const Cell& cell, const std::string& metric) const {
  const Json name = cell.name();
  std::vector<double> values;
  for (const Json& row : document.at("benchmarks")) {
    if (row.at("name") == name && row.contains(metric)) values.push_back(row.at(metric));
  }
  return values;
}

Results assemble_results(const Json& context, const Plan& plan,
                         const std::vector<FinishedTrial>& trials,
                         const std::vector<std::string>& warnings) {
  std::vector<std::vector<TrialResult>> by_cell(plan.cells.size());
  for (const FinishedTrial& trial : trials) by_cell.at(trial.cell).push_back(trial.result);

  Results results;
  Json rows = Json::array();
  bool complete = true;
  for (std::size_t i = 0; i < plan.cells.size(); ++i) {
    if (plan.cells[i].supported && by_cell[i].empty()) {
      complete = false;
      continue;
    }
    const Cell& cell = results.cells.emplace_back(
        summarize(plan.cells[i], by_cell[i], context.at("usable_cores")));
    complete = complete && (cell.trials == plan.rounds || !has_figures(cell.status));
    add_benchmark_rows(rows, cell, i, by_cell[i]);
  }

  Json plan_json = plan_to_json(plan);
  Json workloads = plan_json.at("workloads");
  for (Json& workload : workloads)
    workload["findings"] = findings(results.cells, workload["label"]);
  Json all_warnings = plan.warnings;
  for (const std::string& warning : warnings) all_warnings.push_back(warning);
  plan_json.erase("workloads");
  plan_json.erase("warnings");
  for (Json& cell : plan_json.at("cells")) cell = Json(cell.at("spec"));

  results.document = {{"context", context},
                      {"benchmarks", std::move(rows)},
                      {"poolbench",
                       {{"format", kResultsFormat},
                        {"protocol", kTrialProtocol},
                        {"complete", complete},
                        {"plan", std::move(plan_json)},
                        {"metrics", metric_list()},
                        {"warnings", std::move(all_warnings)},
                        {"workloads", std::move(workloads)},
                        {"cells", results.cells},
                        {"task_size", task_size_curves(results.cells)}}}};
  return results;
}

Results load_results(const std::filesystem::path& place) {
  const auto path = std::filesystem::is_directory(place) ? place / kResultsFile : place;
  std::ifstream file(path);
  if (!file)
    throw UsageError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  Results results;
  try {
    results.document = Json::parse(file);
    if (const int format = results.at("format"); format > kResultsFormat) {
      throw UsageError(
          fmt::format("{} has format {}, and this poolbench reads up to {}; upgrade it",
                      path.string(), format, kResultsFormat));
    }
    results.at("cells").get_to(results.cells);
    std::ignore = results.context().at("usable_cores");
    std::ignore = results.document.at("benchmarks");
  } catch (const Json::exception& error) {
    throw UsageError(
        fmt::format("{} is damaged, or not a results file: {}", path.string(), error.what()));
  }
  return results;
}

}  // namespace poolbench::detail
