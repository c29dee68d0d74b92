#include "harness/trace/stray_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr std::size_t kMostHeld = 50;

bool starts_with_word(std::string_view field, std::initializer_list<std::string_view> words) {
  if (field.empty() || is_digit(field.front())) return false;
  const std::string_view first = field.substr(0, field.find_first_of(" :("));
  return std::ranges::any_of(words, [&](std::string_view word) {
    return std::ranges::equal(word, first, {}, {},
                              [](unsigned char letter) { return std::tolower(letter); });
  });
}

bool says_total(std::string_view field) {
  return starts_with_word(field, {"total", "totals", "subtotal", "grand"});
}

bool says_statistic(std::string_view field) {
  return starts_with_word(field, {"sum", "summary", "average", "avg", "mean", "median", "min",
                                  "minimum", "max", "maximum", "count"});
}

// "#N/A", "#DIV/0!" or "####", in any language.
bool is_spreadsheet_error(std::string_view field) {
  const auto is_prose = [](char letter) {
    return letter == ' ' || (letter >= 'a' && letter <= 'z');
  };
  return field.size() > 2 && !is_digit(field[1]) && std::ranges::none_of(field, is_prose);
}

}  // namespace

StrayRows::StrayRows(const TraceLayout& layout, TaskSink add_task)
    : layout_(layout),
      add_task_(std::move(add_task)),
      stamp_column_(layout.columns[*stamp_role(layout.columns)]->index) {
  // A bar at the edge of a table makes an empty column.
  if (layout.separator.letter == '|' && layout.header.front().empty()) first_column_ = 1;
  first_column_counts_ = !layout.uses(first_column_);
}

void StrayRows::add(Row row, std::size_t line) {
  const std::string& label = *std::ranges::find_if_not(row, &std::string::empty);
  const auto total = std::ranges::find_if(row, says_total);
  const bool is_total = total != row.end() || says_statistic(label);
  const bool breaks_count = first_column_counts_ && passed_ > 0 && first_column_ < row.size() &&
                            !has_digit(row[first_column_]);
  const bool lacks_time =
      stamp_column_ >= row.size() || !has_digit(row[stamp_column_]) ||
      (row.size() == 1 && layout_.header.size() > 1 && !is_digit(label.front()));
  const bool may_sum_up = is_total && (passed_ > 0 || total != row.end()) && !totals_are_names_;
  if (lacks_time || breaks_count || may_sum_up) {
    if (held_.size() == kMostHeld) release();
    const bool is_subtotal = total != row.end() && starts_with_word(*total, {"subtotal"});
    held_.push_back({{row.begin(), row.end()},
                     line,
                     total != row.end() ? *total : label,
                     is_total,
                     lacks_time || breaks_count || is_subtotal});
    return;
  }
  // A row of words under the header belongs to it.
  if (passed_ == 0 && held_.size() == 1 && std::ranges::none_of(held_[0].fields, has_digit)) {
    leave_out(held_[0]);
    held_.clear();
  }
  release();
  totals_are_names_ = totals_are_names_ || is_total;
  pass(row, line);
}

void StrayRows::release() {
  for (const Held& row : held_) {
    if (row.is_total && row.cannot_be_task) {
      leave_out(row);
      continue;
    }
    if (kept_total_.empty() && says_total(row.label))
      kept_total_ = fmt::format("Line {} ({})", row.line, in_quotes(row.label));
    totals_are_names_ = totals_are_names_ || row.is_total;
    pass(row.fields, row.line);
  }
  held_.clear();
}

void StrayRows::end_table() {
  // Rows that follow no task are no footer, and reading them says what is wrong.
  if (passed_ == 0) release();
  for (const Held& row : held_) leave_out(row);
  held_.clear();
}

void StrayRows::pass(Row row, std::size_t line) {
  add_task_(row, line);
  if (first_column_counts_) {
    const std::string_view text =
        first_column_ < row.size() ? row[first_column_] : std::string_view();
    long long count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    first_column_counts_ = error == std::errc() && end == text.end() && count >= 0 &&
                           (passed_ == 0 || count - 1 == last_count_);
    last_count_ = count;
  }
  ++passed_;
}

void StrayRows::leave_out(const Held& row) {
  if (++left_out_ <= 3)
    first_left_out_.push_back(fmt::format("line {} ({})", row.line, in_quotes(row.label)));
}

bool StrayRows::is_comment(Row row) const {
  if (row.size() == layout_.header.size() && is_spreadsheet_error(row[0])) return false;
  return row.size() != layout_.header.size() || layout_.separator.letter == ' ' ||
         row[0].starts_with("# ") || layout_.uses(0) || (first_column_counts_ && passed_ > 0) ||
         !has_digit(row[stamp_column_]);
}

std::vector<std::string> StrayRows::warnings() const {
  std::vector<std::string> all;
  if (left_out_ > 0) {
    const std::size_t more = left_out_ - first_left_out_.size();
    all.push_back(fmt::format("Left out of the trace, as a total or other text: {}{}.",
                              fmt::join(first_left_out_, ", "),
                              more > 0 ? fmt::format(" and {} more", more) : ""));
  }
  if (!kept_total_.empty()) {
    all.push_back(
        kept_total_ +
        " of the trace is read as a task, since tasks follow it. Remove it if it is a total.");
  }
  return all;
}

}  // namespace poolbench::detail
