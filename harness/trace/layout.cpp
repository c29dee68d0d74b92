#include "harness/trace/layout.hpp"

#include <fmt/format.h>

#include <tuple>

#include "base/usage_error.hpp"
#include "harness/trace/csv_reader.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr int kRowsSearched = 50;

// A title can mention a column, but the header names more of them. Where no row names any, the
// likeliest header is still wanted, for the message.
auto header_likeness(const TraceLayout& row) {
  const auto is_name = [](const std::string& field) {
    return !field.empty() && !is_digit(field.front());
  };
  const auto roles = std::ranges::count_if(row.columns, &std::optional<Column>::has_value);
  return std::tuple(row.columns[kArrivalRole].has_value(), roles,
                    std::ranges::count_if(row.header, is_name), row.header.size());
}

std::string list_header(const TraceLayout& layout) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> names;
  for (const std::string& name : layout.header) {
    if (!name.empty() && names.size() < kMostListed) names.push_back(in_quotes(name));
  }
  return fmt::format("{}{}", fmt::join(names, ", "), names.size() == kMostListed ? ", ..." : "");
}

void check_layout(const TraceLayout& layout, const ColumnMap& map, const std::string& file) {
  const std::string place = fmt::format("{}, line {}", file, layout.header_line);
  for (std::size_t role = 0; role < kRoles.size(); ++role) {
    const auto& column = layout.columns[role];
    if (!column && map[role] && !map[role]->name.empty()) {
      throw UsageError(fmt::format("{}: no column is called '{}'; the header has {}", place,
                                   map[role]->name, list_header(layout)));
    }
    if (column && column->rival) {
      throw UsageError(fmt::format(
          "{0}: column {1} ({2}) and column {3} ({4}) could both be the {5} time; rename one, or "
          "choose with --columns {5}=NAME",
          place, column->index + 1, in_quotes(layout.header[column->index]), *column->rival + 1,
          in_quotes(layout.header[*column->rival]), kRoles[role]));
    }
  }
  if (!layout.columns[kArrivalRole]) {
    throw UsageError(
        fmt::format("{}: no arrival column among {}; give the file a header such as arrival_ms, or "
                    "name the column with --columns arrival=NAME:UNIT",
                    place, list_header(layout)));
  }
}

}  // namespace

TraceLayout find_layout(const TraceSource& source) {
  const ColumnMap map = parse_column_map(source.columns);
  TraceLayout best;
  // The first wins a tie, so that a file of one column is not split at its decimal commas.
  for (const char separator : {';', ',', '\t'}) {
    CsvReader rows(source.file, separator);
    for (int seen = 0; seen < kRowsSearched && rows.next(); ++seen) {
      if (rows.misquoted()) continue;
      const auto fields = rows.fields();
      TraceLayout row{
          separator, rows.line(), {fields.begin(), fields.end()}, match_columns(fields, map)};
      if (header_likeness(row) > header_likeness(best)) best = std::move(row);
    }
  }
  if (best.header.empty()) throw UsageError(fmt::format("{}: the trace has no rows", source.file));
  check_layout(best, map, source.file);
  return best;
}

}  // namespace poolbench::detail
