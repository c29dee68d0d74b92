// A table with a row for each task.
#include <fmt/format.h>

#include <cmath>

#include "harness/trace/field_reader.hpp"
#include "harness/trace/field_text.hpp"
#include "harness/trace/stray_rows.hpp"

namespace poolbench::detail {
namespace {

void check_width(std::span<const std::string> fields, std::size_t line, const TraceLayout& layout,
                 const Input& input) {
  const std::size_t width = layout.header.size();
  if (layout.separator.letter == ' ' && fields.size() != width) {
    throw UsageError(
        fmt::format("{}: blanks split the row into {} fields, and the header into {}; write '-' in "
                    "an empty field, and two blanks between fields",
                    place_in(input, line), fields.size(), width));
  }
  for (std::size_t index = width; index < fields.size(); ++index) {
    if (fields[index].empty()) continue;
    throw UsageError(
        fmt::format("{}, column {}: {} is beyond the header's last column; a field that holds the "
                    "separator needs quotes",
                    place_in(input, line), index + 1, in_quotes(fields[index])));
  }
}

// poolbench::Recorder writes "# dropped 12 tasks".
long double dropped_in(std::string_view comment) {
  if (!take(comment, "# dropped ")) return 0;
  const auto count = read_amount(take_digits(comment), '.');
  return count && comment == " tasks" ? count->number : 0;
}

// This finds a total whatever it is called, but a real task can be that long too.
bool ends_with_a_sum(const RawTasks& raw) {
  bool sums = false;
  for (const Schedule* times : {&raw.cpu, &raw.wait, &raw.duration}) {
    if (times->size() < 3) continue;
    const WideNs last = times->back().count();
    WideNs others = -last;
    for (const auto time : *times) others += time.count();
    if (std::abs(last - others) > last / 1000) return false;
    sums = sums || last > 0;
  }
  return sums;
}

void account_for_columns(const TraceLayout& layout, const std::string& typed_map,
                         const FieldReader& reader, const std::vector<std::string>& first_row,
                         TraceAccount& account) {
  const ColumnMap map = parse_column_map(typed_map);
  const std::string earlier_pairs = typed_map.empty() ? "" : typed_map + ",";
  for (std::size_t role = 0; role < kRoles.size(); ++role) {
    if (const auto& column = layout.columns[role])
      account.columns.emplace_back(kRoles[role], layout.header[column->index]);
  }
  constexpr int kMostWarned = 5;
  int warned = 0;
  for (std::size_t index = 0; index < layout.header.size(); ++index) {
    const std::string& name = layout.header[index];
    if (reader.took_days_from(index)) {
      account.columns.emplace_back("day", name);
    } else if (!name.empty() && !layout.uses(index)) {
      account.ignored.push_back(name);
      const std::string_view sample =
          index < first_row.size() ? first_row[index] : std::string_view();
      const auto amount = read_amount(sample, '.');
      const bool has_unit =
          (amount && amount->unit) || (!layout.units.empty() && unit_in(layout.units[index]));
      const auto pair = pair_to_use(name, has_unit, layout.columns, map);
      const bool lacks_unit = pair && pair->ends_with(":ms");
      // A date is no length of time, whatever its column is called.
      if (!pair || (lacks_unit && sample.find(':') != std::string_view::npos) ||
          ++warned > kMostWarned)
        continue;
      account.warnings.push_back(
          fmt::format("The trace's column {} looks like a task's time, but is not replayed. To use "
                      "it, give --columns {}{}",
                      in_quotes(name), as_shell_word(earlier_pairs + *pair),
                      lacks_unit ? ", with its own unit for ms" : ""));
    }
  }
}

}  // namespace

RawTasks read_csv(Input& input, const TraceSource& source) {
  const TraceLayout layout = find_layout(input, parse_column_map(source.columns));
  FieldReader reader(input, layout);
  std::vector<std::string> first_row;
  StrayRows strays(layout, [&](std::span<const std::string> row, std::size_t line) {
    check_width(row, line, layout, input);
    reader.read(row, line);
    if (first_row.empty()) first_row.assign(row.begin(), row.end());
  });
  long double dropped = 0;
  for (CsvReader rows(LineReader(input), layout.separator); rows.next();) {
    if (rows.line() <= layout.last_heading_line) continue;
    const auto fields = rows.fields();
    if (rows.misquoted()) {
      throw UsageError(
          fmt::format("{}, column {}: a quote is out of place, or is not closed within {} MiB",
                      place_in(input, rows.line()), fields.size() + 1, kLongestRow >> 20));
    }
    if (std::ranges::equal(fields, layout.header) || std::ranges::equal(fields, layout.units)) {
      strays.end_table();  // Joined files repeat their header.
    } else if (rows.starts_with_hash() && strays.is_comment(fields)) {
      dropped += dropped_in(fields[0]);
    } else {
      strays.add(fields, rows.line());
    }
  }
  strays.end_table();
  if (reader.count() == 0) {
    throw UsageError(
        fmt::format("{}: no rows follow the header on line {}", input.name(), layout.header_line));
  }

  RawTasks raw = reader.finish();
  raw.account.warnings = strays.warnings();
  if (ends_with_a_sum(raw)) {
    raw.account.warnings.emplace_back(
        "The trace's last task is as long as all the others together. Remove its row if it is a "
        "total.");
  }
  if (dropped > 0) {
    raw.account.warnings.push_back(
        fmt::format("The recorder dropped {:.0f} tasks, so the trace is lighter than the load was. "
                    "Give it a larger buffer or a faster disk.",
                    dropped));
  }
  account_for_columns(layout, source.columns, reader, first_row, raw.account);
  return raw;
}

}  // namespace poolbench::detail
