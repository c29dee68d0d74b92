#include "harness/trace/json_records.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <cstring>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr std::size_t kDeepestNesting = 200;
constexpr std::size_t kLongestValue = std::size_t{128} << 20;

// The input, as RapidJSON's Stream concept wants it.
class ByteStream {
 public:
  using Ch = char;

  explicit ByteStream(Input& input) : input_(input) { start_block(); }

  [[nodiscard]] char Peek() const { return *next_; }
  [[gnu::always_inline]] char Take() {
    const char letter = *next_;
    if (++next_ >= end_) [[unlikely]]
      next_block();
    return letter;
  }
  [[nodiscard]] static std::size_t Tell() { return 0; }
  // Only parsing in place writes.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  // Takes at least one byte of a string, and stops at a quote, an escape or the end of a line.
  template <class Output>
  void copy_plain_run(Output& output) {
    const std::size_t size = 1 + std::strcspn(next_ + 1, "\"\\\r\n");
    std::memcpy(output.Push(size), next_, size);
    next_ += size;
    if (next_ >= end_) [[unlikely]]
      next_block();
  }

  [[nodiscard]] bool at_end() const { return next_ == end_; }
  [[nodiscard]] std::size_t line() const {
    return lines_before_ + 1 + std::count(input_.bytes().begin(), next_, '\n');
  }
  void value_ended() { bytes_in_value_ = 0; }

 private:
  void start_block() {
    next_ = input_.bytes().data();
    end_ = next_ + input_.bytes().size();
  }

  [[gnu::noinline]] void next_block() {
    next_ = end_;
    // The parser keeps a whole value in memory.
    bytes_in_value_ += input_.bytes().size();
    if (bytes_in_value_ > kLongestValue) {
      throw BadField(
          fmt::format("one value is longer than the limit of {} MiB", kLongestValue >> 20));
    }
    const std::string_view block = input_.bytes();
    for (auto at = block.find('\n'); at != std::string_view::npos; at = block.find('\n', at + 1))
      ++lines_before_;
    input_.advance(0);
    start_block();
  }

  Input& input_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::size_t lines_before_ = 0;
  std::size_t bytes_in_value_ = 0;
};

struct SourceBytes : rapidjson::UTF8<> {};

}  // namespace
}  // namespace poolbench::detail

// Most of a trace is strings. Copying them by runs, and not by letters, saves a third of the time.
template <>
struct rapidjson::Transcoder<poolbench::detail::SourceBytes, rapidjson::UTF8<>> {
  template <class Output>
  static bool Transcode(poolbench::detail::ByteStream& input, Output& output) {
    input.copy_plain_run(output);
    return true;
  }
  template <class Output>
  static bool Validate(poolbench::detail::ByteStream& input, Output& output) {
    return Transcode(input, output);
  }
};

namespace poolbench::detail {
namespace {

class RecordHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RecordHandler> {
 public:
  RecordHandler(ByteStream& stream, const RecordShape& shape, const RecordSink& use)
      : stream_(stream), shape_(shape), use_(use), values_(shape.keys.size()) {}

  bool StartObject() {
    if (record_depth_ == 0 && !open_.empty() && open_.back().holds_records) {
      record_depth_ = open_.size() + 1;
      for (std::string& value : values_) value.clear();
    }
    return enter(false);
  }
  bool StartArray() {
    return enter(record_depth_ == 0 && std::ranges::count(shape_.paths, path_) > 0);
  }
  bool EndObject(rapidjson::SizeType /*members*/) {
    if (open_.size() == record_depth_) {
      record_depth_ = 0;
      ++records_;
      use_(values_);
    }
    return EndArray(0);
  }
  bool EndArray(rapidjson::SizeType /*elements*/) {
    if (record_depth_ == 0) path_.resize(open_.back().path_size);
    open_.pop_back();
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view key(text, size);
    if (record_depth_ == 0) {
      path_.resize(open_.back().path_size);
      path_.append(".").append(key.substr(0, 64));
    } else if (open_.size() == record_depth_) {
      const std::size_t index = std::ranges::find(shape_.keys, key) - shape_.keys.begin();
      wanted_ = index < values_.size() ? &values_[index] : nullptr;
    }
    return true;
  }
  // Numbers come here too, as they were written, so that 64-bit times stay exact.
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (wanted_ != nullptr) wanted_->assign(text, size);
    return Default();
  }
  bool Default() {
    wanted_ = nullptr;
    stream_.value_ended();
    return true;
  }

  [[nodiscard]] std::size_t records() const { return records_; }
  [[nodiscard]] bool between_top_records() const {
    return open_.size() == 1 && open_[0].holds_records;
  }

 private:
  struct Container {
    std::size_t path_size;
    bool holds_records;
  };

  bool enter(bool holds_records) {
    if (open_.size() == kDeepestNesting) {
      throw BadField(
          fmt::format("the JSON is nested deeper than the limit of {} levels", kDeepestNesting));
    }
    open_.push_back({path_.size(), holds_records});
    return Default();
  }

  ByteStream& stream_;
  const RecordShape& shape_;
  const RecordSink& use_;
  std::vector<Container> open_;
  std::string path_;
  std::size_t record_depth_ = 0;  // 0 outside a record.
  std::vector<std::string> values_;
  std::string* wanted_ = nullptr;
  std::size_t records_ = 0;
};

}  // namespace

std::vector<std::string> read_records(Input& input, const RecordShape& shape,
                                      const RecordSink& use) {
  if (input.bytes().empty()) throw UsageError(input.name() + " is empty");
  ByteStream stream(input);
  RecordHandler handler(stream, shape, use);
  rapidjson::GenericReader<SourceBytes, rapidjson::UTF8<>> reader;
  constexpr unsigned kFlags = rapidjson::kParseStopWhenDoneFlag |
                              rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;
  try {
    while (reader.Parse<kFlags>(stream, handler)) {
    }
  } catch (const BadField& fault) {
    throw UsageError(fmt::format("{}: {}", place_in(input, stream.line()), fault.what()));
  }
  if (stream.at_end() && (reader.GetParseErrorCode() == rapidjson::kParseErrorDocumentEmpty ||
                          handler.between_top_records()))
    return {};
  if (stream.at_end() && handler.records() > 0) {
    return {"The trace ends in the middle of its JSON, so its last tasks may be missing."};
  }
  std::string fault = fmt::format("{}: this is not JSON: {}", place_in(input, stream.line()),
                                  rapidjson::GetParseError_En(reader.GetParseErrorCode()));
  if (fault.ends_with('.')) fault.pop_back();
  if (handler.records() == 0) throw WrongFormat(fault);
  throw UsageError(fault);
}

}  // namespace poolbench::detail
