#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "harness/trace/input.hpp"

namespace poolbench::detail {

struct Separator {
  /// A space stands for a run of blanks.
  char letter = ',';
  /// Among blanks, a single one splits only a row that would otherwise have fewer fields than this.
  std::size_t fields = 0;
};

/// The rows of a table, one at a time, each with the line on which it starts. Blank rows are passed
/// over, as are the rules and the count of rows that a database's client prints.
class CsvReader {
 public:
  CsvReader(const LineReader& lines, Separator separator) : lines_(lines), separator_(separator) {}

  void expect_fields(std::size_t count) { separator_.fields = count; }

  /// False at the end.
  bool next();

  [[nodiscard]] std::size_t line() const { return row_line_; }
  /// Without quotes, and without blanks at either end. There is at least one, unless misquoted().
  [[nodiscard]] std::span<const std::string> fields() const {
    return {fields_.data(), field_count_};
  }
  /// Whether the row starts with a '#' outside quotes.
  [[nodiscard]] bool starts_with_hash() const { return starts_with_hash_; }
  /// A quote was out of place in the field after the last of fields(). That is no error yet,
  /// because the row may be a title, or the separator a wrong guess.
  [[nodiscard]] bool misquoted() const { return misquoted_; }

 private:
  void split(std::string_view rest);
  void split_at_blanks(std::string_view rest, bool at_single_ones);
  bool take_quoted(std::string_view& rest);
  void add_field(std::string_view text);

  LineReader lines_;
  Separator separator_;
  std::size_t row_line_ = 0;
  std::vector<std::string> fields_;  // Never shrinks, so that rows allocate nothing.
  std::size_t field_count_ = 0;
  std::string quoted_;
  std::size_t row_bytes_ = 0;  // In the lines before the present one.
  bool starts_with_hash_ = false;
  bool misquoted_ = false;
};

}  // namespace poolbench::detail
