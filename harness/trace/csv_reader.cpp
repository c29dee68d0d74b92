#include "harness/trace/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cstring>
#include <filesystem>

#include "base/usage_error.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

bool is_utf8_text(const std::string& text) {
  namespace utf = boost::locale::utf;
  const auto is_ascii = [](unsigned char byte) { return byte > 0 && byte < 0x80; };
  for (auto next = std::ranges::find_if_not(text, is_ascii); next != text.end();) {
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    if (letter == 0 || letter == utf::illegal || letter == utf::incomplete) return false;
  }
  return true;
}

}  // namespace

CsvReader::CsvReader(const std::string& file, char separator) : file_(file) {
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(file, error);
  if (error) throw UsageError(fmt::format("cannot read the trace '{}': {}", file, error.message()));
  if (!regular) {
    throw UsageError(fmt::format(
        "the trace '{}' must be a regular file, because each trial reads it again", file));
  }
  if (bytes_.open(file, std::ios::in | std::ios::binary) == nullptr) {
    throw UsageError(fmt::format("cannot read the trace '{}': {}", file, std::strerror(errno)));
  }
  // Without CSV_STRICT, a stray quote would swallow the rows up to the next one.
  csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(&parser_, separator);
}

CsvReader::~CsvReader() { csv_free(&parser_); }

bool CsvReader::next() {
  while (read_row()) {
    if (misquoted_ || !std::ranges::all_of(fields(), &std::string::empty)) return true;
  }
  return false;
}

bool CsvReader::read_line() {
  constexpr int kEnd = std::filebuf::traits_type::eof();
  if (bytes_.sgetc() == kEnd) return false;
  ++lines_read_;
  text_.clear();
  int byte = bytes_.sbumpc();
  for (; byte != kEnd && byte != '\n' && byte != '\r'; byte = bytes_.sbumpc()) {
    if (text_.size() == kLongestRow) {
      throw UsageError(fmt::format("{}, line {}: the line is longer than the limit of {} MiB",
                                   file_, lines_read_, kLongestRow >> 20));
    }
    text_.push_back(static_cast<char>(byte));
  }
  if (byte == '\r' && bytes_.sgetc() == '\n') bytes_.sbumpc();
  if (!is_utf8_text(text_)) {
    throw UsageError(fmt::format("{}, line {}: this is not UTF-8 text; save the trace as CSV UTF-8",
                                 file_, lines_read_));
  }
  // On any line, because files get joined.
  if (text_.starts_with("\ufeff")) text_.erase(0, std::strlen("\ufeff"));
  text_.push_back('\n');
  return true;
}

bool CsvReader::read_row() {
  field_count_ = 0;
  row_ended_ = false;
  row_line_ = lines_read_ + 1;
  std::size_t row_bytes = 0;
  while (!row_ended_ && row_bytes <= kLongestRow && read_line()) {
    row_bytes += text_.size();
    const auto parsed = csv_parse(&parser_, text_.data(), text_.size(), on_field, on_row_end, this);
    if (parsed != text_.size()) break;
  }
  misquoted_ = row_bytes > 0 && !row_ended_;
  if (misquoted_) csv_fini(&parser_, nullptr, nullptr, nullptr);
  return row_bytes > 0;
}

void CsvReader::on_field(void* text, std::size_t size, void* reader) {
  auto& self = *static_cast<CsvReader*>(reader);
  if (self.field_count_ == self.fields_.size()) self.fields_.emplace_back();
  self.fields_[self.field_count_++] = trimmed({static_cast<const char*>(text), size});
}

void CsvReader::on_row_end(int /*terminator*/, void* reader) {
  static_cast<CsvReader*>(reader)->row_ended_ = true;
}

}  // namespace poolbench::detail
