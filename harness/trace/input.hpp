// The bytes and lines of a source, read once from front to back. All of it throws UsageError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/usage_error.hpp"

struct gzFile_s;

namespace poolbench::detail {

inline constexpr std::size_t kLongestRow = 1 << 20;

/// The source does not even begin like the format that it was taken for.
class WrongFormat : public UsageError {
 public:
  using UsageError::UsageError;
};

/// A file, or the standard input for "-". It is unpacked if gzip packed it.
class Input {
 public:
  explicit Input(const std::string& file);

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The bytes at hand, at first those of the first 2 MiB. A zero byte follows them.
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  /// Drops all but the last `kept` of them, at most kLongestRow + 1, and reads on. False at the
  /// end.
  bool advance(std::size_t kept);

 private:
  void check_size() const;

  std::string name_;
  int descriptor_ = -1;  // Owned by file_.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<char[]> buffer_;
  std::string_view bytes_;
  std::uint64_t total_ = 0;
};

/// Lines that end in LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(Input& input) : input_(&input), rest_(input.bytes()) {}

  /// A reader of the bytes at hand, which takes nothing away from this one.
  [[nodiscard]] LineReader preview() const;

  bool next();
  /// Without its ending, and valid until the next line.
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  /// Whether the source ended inside this line, as it may while it is still being written.
  [[nodiscard]] bool unfinished() const { return unfinished_; }

 private:
  Input* input_;
  bool reads_on_ = true;
  std::string_view rest_;
  std::string_view text_;
  std::size_t number_ = 0;
  bool unfinished_ = false;
};

/// "load.csv, line 7".
std::string place_in(const Input& input, std::size_t line);

}  // namespace poolbench::detail
