#include "harness/trace/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr std::size_t kBufferBytes = 2 * kLongestRow;
constexpr std::size_t kMostLines = 50'000'000;
constexpr std::uint64_t kMostGib = 64;
// Logs unpack to between 5 and 50 times their size.
constexpr std::uint64_t kMostUnpacking = 200;
constexpr std::uint64_t kFreelyUnpackedBytes = 256 << 20;

UsageError too_large(const std::string& name) {
  return UsageError(fmt::format("{} is over the limit of {} GiB; cut out a part", name, kMostGib));
}

}  // namespace

Input::Input(const std::string& file)
    : name_(file == "-" ? "the standard input" : file),
      file_(nullptr, gzclose),
      buffer_(new char[kBufferBytes + 1]),
      bytes_(buffer_.get(), 0) {
  if (file == "-" && isatty(STDIN_FILENO) != 0) {
    throw UsageError("the trace '-' is read from a pipe, but the standard input is a terminal");
  }
  descriptor_ = file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ >= 0) file_.reset(gzdopen(descriptor_, "r"));
  if (!file_)
    throw UsageError(fmt::format("cannot read the trace '{}': {}", file, std::strerror(errno)));
  std::error_code no_size;
  if (std::filesystem::file_size(file, no_size) > kMostGib << 30 && !no_size)
    throw too_large(name_);

  advance(0);
  if (bytes_.starts_with("\xff\xfe") || bytes_.starts_with("\xfe\xff")) {
    throw UsageError(name_ +
                     " is UTF-16; save it as UTF-8, or pipe it through iconv -f UTF-16 -t UTF-8");
  }
  if (bytes_.substr(0, 512).find('\0') != std::string_view::npos) {
    throw UsageError(name_ +
                     " is not UTF-8 text. Only gzip is unpacked; save a spreadsheet as CSV, and "
                     "export spans or events as JSON");
  }
  take(bytes_, "\ufeff");
}

bool Input::advance(std::size_t kept) {
  std::memmove(buffer_.get(), bytes_.data() + bytes_.size() - kept, kept);
  const int count = gzread(file_.get(), buffer_.get() + kept, kBufferBytes - kept);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status != Z_OK) {
    throw UsageError(fmt::format("cannot read {}: {}", name_,
                                 status == Z_ERRNO       ? std::strerror(errno)
                                 : status == Z_BUF_ERROR ? "its gzip data is cut short"
                                                         : "its gzip data is damaged"));
  }
  // zlib stops without a word at what is not gzip. It may have read 8 KiB of that already.
  if (char more = 0; count == 0 && gzdirect(file_.get()) == 0 && read(descriptor_, &more, 1) > 0) {
    throw UsageError(name_ +
                     " goes on after its gzip data; join packed and plain files with zcat -f");
  }
  bytes_ = {buffer_.get(), kept + count};
  buffer_[bytes_.size()] = '\0';
  total_ += count;
  check_size();
  return count > 0;
}

void Input::check_size() const {
  if (total_ > kMostGib << 30) throw too_large(name_);
  if (total_ <= kFreelyUnpackedBytes || gzdirect(file_.get()) != 0) return;
  const auto packed = gzoffset(file_.get());  // Negative for a pipe.
  if (packed > 0 && total_ / packed > kMostUnpacking) {
    throw UsageError(
        fmt::format("{} unpacks to more than the limit of {} times its size; if that is right, "
                    "pipe it through zcat",
                    name_, kMostUnpacking));
  }
}

LineReader LineReader::preview() const {
  LineReader copy = *this;
  copy.reads_on_ = false;
  return copy;
}

bool LineReader::next() {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a zero byte follows the input's.
  const auto length_of_line = [this] { return std::strcspn(rest_.data(), "\r\n"); };
  std::size_t length = length_of_line();
  // The byte after the line is needed too, since an LF may follow a CR.
  while (length + 1 >= rest_.size() && length <= kLongestRow && reads_on_) {
    reads_on_ = input_->advance(rest_.size());
    rest_ = input_->bytes();
    length = length_of_line();
  }
  if (rest_.empty()) return false;
  if (++number_ > kMostLines) {
    throw UsageError(fmt::format("{} has more than the limit of {} million lines", input_->name(),
                                 kMostLines / 1'000'000));
  }
  if (length > kLongestRow) {
    const std::string fault = fmt::format("{}: the line is longer than the limit of {} MiB",
                                          place_in(*input_, number_), kLongestRow >> 20);
    if (number_ == 1) throw WrongFormat(fault);
    throw UsageError(fault);
  }
  text_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
  unfinished_ = rest_.empty();
  if (rest_.starts_with('\0'))
    throw UsageError(place_in(*input_, number_) + ": a zero byte; this is not text");
  take(rest_, "\r");
  take(rest_, "\n");
  take(text_, "\ufeff");  // On any line, because files get joined.
  return true;
}

std::string place_in(const Input& input, std::size_t line) {
  return fmt::format("{}, line {}", input.name(), line);
}

}  // namespace poolbench::detail
