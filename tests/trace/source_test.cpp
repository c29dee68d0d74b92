// What holds for a source of any format: its name, its packing, its limits and its copy.
#include <zlib.h>

#include "tests/trace/support.hpp"

namespace poolbench::test {
namespace {

using detail::TraceFormat;
using testing::ElementsAre;

// One task in each format, in the order of TraceFormat.
constexpr std::array kSamples{
    "arrival_ms\n0\n",
    "::1 - - [13/Mar/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"-\"\n",
    R"({"resourceSpans":[{"scopeSpans":[{"spans":[{"kind":2,"startTimeUnixNano":"1","endTimeUnixNano":"2"}]}]}]})",
    R"([{"name":"a","ph":"X","ts":0,"dur":1}])"};

std::string gzipped(const std::string& text) {
  const ScratchFile file("packed", "");
  gzFile packed = gzopen(file.path.c_str(), "w");
  gzwrite(packed, text.data(), text.size());
  gzclose(packed);
  std::ostringstream bytes;
  bytes << std::ifstream(file.path).rdbuf();
  return bytes.str();
}

TEST(Source, TheNameGivesTheFormat) {
  for (const auto& [name, format] : {std::pair{"load.txt", TraceFormat::csv},
                                     {"log.2024.csv.gz", TraceFormat::csv},
                                     {"access.log", TraceFormat::nginx},
                                     {"access.log.2.gz", TraceFormat::nginx},
                                     {"access.log-20240313", TraceFormat::nginx},
                                     {"spans.jsonl.gz", TraceFormat::otlp},
                                     {"PROFILE.JSON", TraceFormat::chrome}}) {
    const std::string text = kSamples.at(static_cast<std::size_t>(format));
    const bool packed = std::string_view(name).ends_with(".gz");
    EXPECT_EQ(load_as({name}, packed ? gzipped(text) : text).account.format, format) << name;
  }
}

TEST(Source, AFileOfAnotherKindIsRefusedWithTheFlag) {
  for (std::size_t taken = 0; taken < kSamples.size(); ++taken) {
    const detail::TraceSource source{.file = "load", .format = static_cast<TraceFormat>(taken)};
    for (std::size_t actual = 0; actual < kSamples.size(); ++actual) {
      if (actual != taken) expect_refusal_as(source, kSamples[actual], "give --trace-format");
    }
    EXPECT_EQ(load_as(source, kSamples[taken]).due.size(), 1U);
    expect_refusal_as(source, "", "is empty");
  }
  expect_refusal_as({.file = "load.csv", .span = "a"}, kSamples[0], "--span does not apply");
}

TEST(Source, RowsAndRecordsAreWholeAcrossEveryBlock) {
  const std::string padding(997, 'x');
  std::string rows = "arrival_us,note\r\n";
  std::string events = "[";
  Counts due;
  for (int task = 0; task < 5000; ++task) {
    const std::string time = std::to_string(due.emplace_back(7 * task));
    rows.append(time).append(",\"a\r\n").append(padding).append("\"\r\n");
    events.append(R"({"ph":"X","dur":1,"ts":)").append(time).append(R"(,"cat":")");
    events.append(padding).append("\"},\n");
  }
  EXPECT_EQ(in_us(load(rows).due), due);
  EXPECT_EQ(in_us(load_as({"a.json.gz"}, gzipped(events)).due), due);
  expect_refusal_as({"a.csv"}, rows + "1x,\r\n", "line 10002, column 1");
  expect_refusal_as({"a.json"}, events + "?", "line 5001: this is not JSON");
}

TEST(Source, JoinedGzipFilesAreOneAndDamagedOnesAreRefused) {
  std::string packed = gzipped("arrival_ms\n0\n") + gzipped("arrival_ms\n5\n");
  EXPECT_THAT(in_ms(load_as({"a.gz"}, packed).due), ElementsAre(0, 5));
  expect_refusal_as({"a.gz"}, packed.substr(0, packed.size() - 3), "gzip data is cut short");
  expect_refusal_as({"a.gz"}, packed + std::string(20'000, '\n'), "goes on after its gzip data");
  packed[packed.size() - 6] ^= 1;
  expect_refusal_as({"a.gz"}, packed, "gzip data is damaged");
}

TEST(Source, NestingAndUnpackingAreLimited) {
  expect_refusal_as({"a.json"}, std::string(100'000, '['), "deeper than the limit of 200 levels");
  const std::string line = gzipped(std::string(1'000'000, ' ') + "\n");
  std::string bomb = gzipped(kSamples[1]);
  for (int i = 0; i < 1000; ++i) bomb += line;
  expect_refusal_as({"a.log.gz"}, bomb, "more than the limit of 200 times its size");
}

TEST(Source, IsReadOnceAndThenFromItsCopy) {
  detail::TraceSource source{.cpu_share = 0.25};
  detail::Trace first;
  {
    const ScratchFile file("once.csv", "time,duration_ms\n10:00:00,4\n10:00:00,8\n10:00:01,4\n");
    source.file = file.path;
    first = detail::load_trace(source);
  }
  expect_warnings(detail::load_trace(source), {"spread"});
  for (const detail::TraceSource& again : {source, source.for_child()}) {
    const detail::Trace copy = detail::load_trace(again);
    EXPECT_EQ(counts(copy.due), counts(first.due));
    EXPECT_THAT(in_ms(copy.cpu), ElementsAre(1, 2, 1));
    EXPECT_THAT(in_ms(copy.wait), ElementsAre(3, 6, 3));
  }
}

}  // namespace
}  // namespace poolbench::test
