#include "harness/trace/csv_reader.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr std::string_view kDrawnBar = "│";

// "+----+----+", "|:---|", "(4 rows)" or "4 rows in set (0.00 sec)".
bool is_decoration(std::string_view line) {
  if (line.find_first_not_of("-=+|: \t") == std::string_view::npos) return true;
  for (const std::string_view drawn : {"─", "┌", "├", "└"}) {
    if (line.starts_with(drawn)) return !has_digit(line);
  }
  take(line, "(");
  return !take_digits(line).empty() && take(line, " row") &&
         (line.starts_with(")") || line.starts_with("s)") || line.find(" in set") <= 1 ||
          line.find(" affected") <= 1);
}

// Whether the blank at `place` is inside "2024-01-31 18:17" or "arrival (ms)".
bool joins_words(std::string_view text, std::size_t place) {
  const std::string_view before = text.substr(0, place);
  std::string_view after = text.substr(place + 1);
  if (after.starts_with('(')) return true;
  return take_digits(after).size() == 2 && after.starts_with(':') && is_digit(before.front()) &&
         before.find(':') == std::string_view::npos &&
         std::ranges::count(before, '-') + std::ranges::count(before, '/') == 2;
}

}  // namespace

bool CsvReader::next() {
  while (lines_.next()) {
    const std::string_view line = trimmed(lines_.text());
    if (is_decoration(line)) continue;
    row_line_ = lines_.number();
    starts_with_hash_ = line.starts_with('#');
    misquoted_ = false;
    row_bytes_ = 0;
    if (separator_.letter == '|' && line.find(kDrawnBar) != std::string_view::npos) {
      split(boost::replace_all_copy(std::string(line), kDrawnBar, "|"));
    } else if (separator_.letter != ' ') {
      split(lines_.text());
    } else {
      split_at_blanks(line, false);
      if (field_count_ < separator_.fields) split_at_blanks(line, true);
    }
    if (misquoted_ || !std::ranges::all_of(fields(), &std::string::empty)) return true;
  }
  return false;
}

void CsvReader::split(std::string_view rest) {
  field_count_ = 0;
  while (true) {
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    const bool quoted = take(rest, "\"");
    misquoted_ = quoted && !take_quoted(rest);
    const std::size_t end = rest.find(separator_.letter);
    misquoted_ = misquoted_ || (quoted && !trimmed(rest.substr(0, end)).empty());
    if (misquoted_) return;
    add_field(quoted ? quoted_ : rest.substr(0, end));
    if (end == std::string_view::npos) return;
    rest.remove_prefix(end + 1);
  }
}

// Reads up to the closing quote, on this line or a later one.
bool CsvReader::take_quoted(std::string_view& rest) {
  quoted_.clear();
  while (true) {
    const std::size_t quote = rest.find('"');
    quoted_ += rest.substr(0, quote);
    if (quote != std::string_view::npos) {
      rest.remove_prefix(quote + 1);
      if (!take(rest, "\"")) return true;
      quoted_ += '"';
      continue;
    }
    rest = {};
    // A row holds on to all of its fields, so the limit is on them together.
    row_bytes_ += lines_.text().size() + 1;
    if (row_bytes_ > kLongestRow || !lines_.next()) return false;
    rest = lines_.text();
    quoted_ += '\n';
  }
}

void CsvReader::split_at_blanks(std::string_view rest, bool at_single_ones) {
  field_count_ = 0;
  if (rest.starts_with("# ") && rest.size() > 2)
    rest = trimmed(rest.substr(1));  // As NumPy writes a header.
  while (!rest.empty()) {
    std::size_t end = at_single_ones ? rest.find(' ') : rest.find("  ");
    if (at_single_ones && end != std::string_view::npos && joins_words(rest, end))
      end = rest.find(' ', end + 1);
    std::string_view field = rest.substr(0, end);
    rest = trimmed(rest.substr(field.size()));
    if (field.size() > 1 && field.starts_with('"') && field.ends_with('"'))
      field = field.substr(1, field.size() - 2);
    add_field(field);
  }
}

void CsvReader::add_field(std::string_view text) {
  if (field_count_ == fields_.size()) fields_.emplace_back();
  fields_[field_count_++] = trimmed(text);
}

}  // namespace poolbench::detail
