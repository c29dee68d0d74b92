// One row for each cell, with the median and the interval of every metric.
#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "harness/output/export.hpp"

namespace poolbench::detail {
namespace {

std::string csv_text(std::string text) {
  // A spreadsheet would take these for the start of a formula, quoted or not.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  std::ostringstream field;
  field << std::quoted(text, '"', '"');
  return field.str();
}

std::string export_csv(const Results& results) {
  std::string text = "pool,workload,workers,status,trials";
  for (const Metric* metric : all_metrics())
    text += fmt::format(",{0},{0}_low,{0}_high", metric->name);
  for (const Cell& cell : results.cells) {
    text += fmt::format("\n{},{},{},{},{}", csv_text(cell.key.pool.text()),
                        csv_text(cell.key.workload.text()), cell.key.workers, name_of(cell.status),
                        cell.trials);
    for (const Metric* metric : all_metrics()) {
      const Estimate* value = cell.metrics.find(*metric);
      text += value ? fmt::format(",{},{},{}", value->median, value->low, value->high) : ",,,";
    }
  }
  return text + '\n';
}

const bool kCsvAdded = export_formats().add({"csv", export_csv});

}  // namespace
}  // namespace poolbench::detail
