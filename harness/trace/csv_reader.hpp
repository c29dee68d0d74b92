#pragma once

#include <csv.h>

#include <cstddef>
#include <fstream>
#include <span>
#include <string>
#include <vector>

namespace poolbench::detail {

inline constexpr std::size_t kLongestRow = 1 << 20;

/// The rows of a UTF-8 file, one at a time, each with the line on which it starts.
/// Throws UsageError for a file that cannot be read, is not text, or has too long a line.
class CsvReader {
 public:
  CsvReader(const std::string& file, char separator);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader();

  /// Moves to the next row that is not blank. False at the end of the file.
  bool next();

  [[nodiscard]] std::size_t line() const { return row_line_; }
  /// Without quotes, and without blanks at either end.
  [[nodiscard]] std::span<const std::string> fields() const {
    return {fields_.data(), field_count_};
  }
  /// A quote was out of place in the field after the last of fields(). That is no error yet,
  /// because the row may be a title, or the separator a wrong guess.
  [[nodiscard]] bool misquoted() const { return misquoted_; }

 private:
  bool read_line();
  bool read_row();
  static void on_field(void* text, std::size_t size, void* reader);
  static void on_row_end(int terminator, void* reader);

  std::string file_;
  std::filebuf bytes_;
  csv_parser parser_{};
  std::string text_;
  std::size_t lines_read_ = 0;
  std::size_t row_line_ = 0;
  std::vector<std::string> fields_;  // Never shrinks, so that rows allocate nothing.
  std::size_t field_count_ = 0;
  bool row_ended_ = false;
  bool misquoted_ = false;
};

}  // namespace poolbench::detail
