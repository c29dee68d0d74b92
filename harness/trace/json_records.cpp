#include "harness/trace/json_records.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

constexpr std::size_t kDeepestNesting = 200;
constexpr std::size_t kLongestValue = std::size_t{128} << 20;

// Hands the input over a block at a time, and keeps count of where the parser is.
class Blocks {
 public:
  explicit Blocks(Input& input) : input_(input) {}

  [[gnu::noinline]] std::string_view next() {
    const std::string_view block = input_.bytes();
    // The parser keeps a whole value in memory.
    if ((bytes_in_value_ += block.size()) > kLongestValue) {
      throw BadField(
          fmt::format("one value is longer than the limit of {} MiB", kLongestValue >> 20));
    }
    for (auto at = block.find('\n'); at != std::string_view::npos; at = block.find('\n', at + 1))
      ++lines_before_;
    input_.advance(0);
    return input_.bytes();
  }

  [[nodiscard]] std::size_t line_at(const char* place) const {
    return lines_before_ + 1 + std::count(input_.bytes().data(), place, '\n');
  }
  void value_ended() { bytes_in_value_ = 0; }

 private:
  Input& input_;
  std::size_t lines_before_ = 0;
  std::size_t bytes_in_value_ = 0;
};

// RapidJSON's Stream concept. It is only a position, so that the parser can keep it in registers.
struct ByteStream {
  using Ch = char;

  [[nodiscard]] char Peek() const { return *next; }
  [[gnu::always_inline]] char Take() {
    const char letter = *next;
    if (end - next > 1) [[likely]] {
      ++next;
    } else {
      const std::string_view block = blocks->next();
      next = block.begin();
      end = block.end();
    }
    return letter;
  }
  [[nodiscard]] static std::size_t Tell() { return 0; }
  // Only parsing in place writes.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  Blocks* blocks;
  const char* next;
  const char* end;
};

}  // namespace
}  // namespace poolbench::detail

template <>
struct rapidjson::StreamTraits<poolbench::detail::ByteStream> {
  enum { copyOptimization = 1 };
};

namespace poolbench::detail {
namespace {

class RecordHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RecordHandler> {
 public:
  RecordHandler(Blocks& blocks, const RecordShape& shape, const RecordSink& use)
      : blocks_(blocks), shape_(shape), use_(use), values_(shape.keys.size()) {}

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
    blocks_.value_ended();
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

  Blocks& blocks_;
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
  Blocks blocks(input);
  ByteStream stream{&blocks, input.bytes().begin(), input.bytes().end()};
  RecordHandler handler(blocks, shape, use);
  rapidjson::Reader reader;
  constexpr unsigned kFlags = rapidjson::kParseStopWhenDoneFlag |
                              rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;
  try {
    while (reader.Parse<kFlags>(stream, handler)) {
    }
  } catch (const BadField& fault) {
    throw UsageError(
        fmt::format("{}: {}", place_in(input, blocks.line_at(stream.next)), fault.what()));
  }
  const bool at_end = stream.next == stream.end;
  if (at_end && (reader.GetParseErrorCode() == rapidjson::kParseErrorDocumentEmpty ||
                 handler.between_top_records()))
    return {};
  if (at_end && handler.records() > 0) {
    return {"The trace ends in the middle of its JSON, so its last tasks may be missing."};
  }
  std::string fault =
      fmt::format("{}: this is not JSON: {}", place_in(input, blocks.line_at(stream.next)),
                  rapidjson::GetParseError_En(reader.GetParseErrorCode()));
  if (fault.ends_with('.')) fault.pop_back();
  if (handler.records() == 0) throw WrongFormat(fault);
  throw UsageError(fault);
}

}  // namespace poolbench::detail
