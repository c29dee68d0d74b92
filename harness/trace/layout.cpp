#include "harness/trace/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tuple>

#include "base/quantities.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr int kRowsSearched = 50;
constexpr std::size_t kMostColumns = 20'000;

auto found_of(const TraceLayout& row) {
  return std::pair(stamp_role(row.columns).has_value(),
                   std::ranges::count_if(row.columns, &std::optional<Column>::has_value));
}

// A title can mention a column, but the header names more of them. Where no row names any, the
// likeliest header is still wanted, for the message.
auto header_likeness(const TraceLayout& row) {
  const auto is_name = [](const std::string& field) {
    return !field.empty() && !is_digit(field.front());
  };
  const auto is_number = [](const std::string& field) {
    return read_amount(field, '.').has_value();
  };
  const auto [has_stamp, roles] = found_of(row);
  const bool all_names = has_stamp && std::ranges::none_of(row.header, is_number);
  return std::tuple(has_stamp, all_names, roles, std::ranges::count_if(row.header, is_name),
                    row.header.size());
}

// A sentence splits at blanks too, but no times stand under it.
bool has_times_below(const TraceLayout& row, CsvReader rows) {
  const auto role = stamp_role(row.columns);
  rows.expect_fields(row.header.size());
  for (int below = 0; below < 2 && rows.next(); ++below) {
    const auto fields = rows.fields();
    const std::size_t index = role ? row.columns[*role]->index : 0;
    const std::string_view time = index < fields.size() ? fields[index] : std::string_view();
    if (fields.size() > 1 &&
        (read_amount(time, '.') || read_amount(time, ',') || time.find(':') != std::string::npos))
      return true;
  }
  return false;
}

std::string list_header(const TraceLayout& layout) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> names;
  for (const std::string& name : layout.header) {
    if (!name.empty() && names.size() < kMostListed) names.push_back(in_quotes(name));
  }
  return fmt::format("{}{}", fmt::join(names, ", "), names.size() == kMostListed ? ", ..." : "");
}

void check_layout(const TraceLayout& layout, const ColumnMap& map, const Input& input) {
  const std::string place = place_in(input, layout.header_line);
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
  if (!stamp_role(layout.columns)) {
    throw WrongFormat(
        fmt::format("{}: no arrival column among {}; give the file a header such as arrival_ms, or "
                    "name the column with --columns arrival=NAME:UNIT",
                    place, list_header(layout)));
  }
}

void read_units_row(TraceLayout& layout, const ColumnMap& map, Input& input) {
  CsvReader rows(LineReader(input).preview(), layout.separator);
  while (rows.line() <= layout.header_line) {
    if (!rows.next()) return;
  }
  std::vector<std::string> units(rows.fields().begin(), rows.fields().end());
  units.resize(layout.header.size());
  const bool has_units =
      std::ranges::any_of(units, [](const auto& field) { return unit_in(field).has_value(); });
  if (!has_units || has_digit(units[layout.columns[*stamp_role(layout.columns)]->index])) return;
  for (std::size_t role = 0; role < kRoles.size(); ++role) {
    auto& column = layout.columns[role];
    const auto unit = column ? unit_in(units[column->index]) : std::nullopt;
    if (!unit || (map[role] && map[role]->unit)) continue;
    if (column->unit && column->unit != unit) {
      throw UsageError(fmt::format(
          "{0}: the unit {1} contradicts the name {2}; choose with --columns {3}=NAME:UNIT",
          place_in(input, rows.line()), in_quotes(units[column->index]),
          in_quotes(layout.header[column->index]), kRoles[role]));
    }
    column->unit = unit;
  }
  layout.units = std::move(units);
  layout.last_heading_line = rows.line();
}

}  // namespace

bool TraceLayout::uses(std::size_t column) const {
  return std::ranges::any_of(columns,
                             [&](const auto& each) { return each && each->index == column; });
}

std::optional<WideNs> unit_in(std::string_view field) {
  if (field.size() > 2 && (take(field, "(") || take(field, "["))) field.remove_suffix(1);
  return read_time_unit(trimmed(field));
}

TraceLayout find_layout(Input& input, const ColumnMap& map) {
  TraceLayout best;
  // The first wins a tie, so that a file of one column is not split at its decimal commas.
  for (const Separator separator : {Separator{';'}, {','}, {'\t'}, {'|'}, {' '}, {' ', SIZE_MAX}}) {
    CsvReader rows(LineReader(input).preview(), separator);
    for (int seen = 0; seen < kRowsSearched && rows.next(); ++seen) {
      const auto fields = rows.fields();
      if (rows.misquoted() || fields.size() > kMostColumns) continue;
      TraceLayout row{{separator.letter, fields.size()},
                      rows.line(),
                      {fields.begin(), fields.end()},
                      match_columns(fields, map)};
      const bool by_blanks = separator.letter == ' ';
      if (!best.header.empty() && header_likeness(row) <= header_likeness(best)) continue;
      // Blanks split any row somehow, so they must find more than the others do.
      if (by_blanks && (found_of(row) == found_of(best) || !has_times_below(row, rows))) continue;
      best = std::move(row);
    }
  }
  if (best.header.empty()) {
    if (input.bytes().find_first_not_of(" \t\r\n,;") == std::string_view::npos)
      throw UsageError(input.name() + " is empty");
    throw WrongFormat(
        fmt::format("{} has no header of at most {} columns", input.name(), kMostColumns));
  }
  check_layout(best, map, input);
  best.last_heading_line = best.header_line;
  read_units_row(best, map, input);
  return best;
}

}  // namespace poolbench::detail
