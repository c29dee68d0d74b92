#include <gmock/gmock.h>

#include "harness/trace/summary.hpp"
#include "tests/trace/support.hpp"

namespace poolbench::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(Trace, SpreadsheetSpellingsGiveTheSameResult) {
  for (const char* text : {
           "arrival_ms,cpu_us,wait_ms\n0,1200,1.5\n2.5,30,0\n",
           "\ufeffArrival (ms),CPU time [\u00b5s],Wait in ms\r\n0,1200,1.5\r\n2.5,30,0",
           "arrivalMs,cpuUsec,WAIT_MS\r0,1200,1.5\r2.5,30,0\r",
           "arrival_ms;cpu_us;wait_ms\n0;1.200;1,5\n2,5;30;0\n",
           "arrival_ms;cpu_us;wait_ms\n0;1\u00a0200;1.5\n2.5;30;0\n",
           "arrival_ms,cpu_us,wait_ms\n0,\"1,200\",1.5\n2.5,30,0\n",
           "arrival_ms,cpu_us,wait_ms\n0,1200,\"1,5\"\n\"2,5\",30,0\n",
           "note\tarrival_ms\tcpu_us\twait_ms\n\t0\t1200\t1.5\na, b\t2.5\t30\t0\n",
           "\"arrival\n(ms)\", \"cpu_us\", wait_ms\n0, \" 1200 \", 1.5\n2.5,30,0\n",
           "arrival_ms,cpu_us,wait_ms,note\n0,1200,1.5,\"a,\n\"\"b\"\n2.5,30,0\n",
           "A \"busy\" day\nTimestamp,today\narrival_ms,cpu_us,wait_ms\n0,1200,1.5\n2.5,30,0",
           "sep=;\n;;\narrival_ms;cpu_us;wait_ms;\n0;1200;1,5;\n  \n\n2,5;30;0;\n;;;\n",
           "arrival,cpu,wait\n0 s,1.2ms,1.5e3 us\n2.5 ms,30us,0ns\n",
           "wait_ms,cpu_us,timestamp,arrival_s\n0,30,x,1.0025\n1.5,1.2E+03,y,1\n",
           "arrival_ms,cpu_us,wait_ms\n0,1200,1.5\n\ufeffarrival_ms,cpu_us,wait_ms\n2.5,30,0\n",
       }) {
    SCOPED_TRACE(text);
    const auto trace = load(text);
    EXPECT_THAT(counts(trace.due), ElementsAre(0, 2'500'000));
    EXPECT_THAT(counts(trace.cpu), ElementsAre(1'200'000, 30'000));
    EXPECT_THAT(counts(trace.wait), ElementsAre(1'500'000, 0));
  }
}

TEST(Trace, DatesInEverySpellingGiveTheSameGap) {
  for (const char* rows : {
           "2024-02-29T23:59:59.5Z\n2024-03-01T00:00:01Z",
           "2024-02-29 23:59:59.5000000\n2024-03-01 00:00:01",
           "2024-02-29T18:29:59,5-05:30\n2024-03-01 01:00:01 +0100",
           "2024-03-01 01:59:59.5+02\n2024-03-01 00:00:01 UTC",
           "2024/02/29 23:59:59.5\n2024/03/01 0:00:01",
           "29.02.2024 23:59:59,5\n01.03.24 00:00:01",
           "01/03/2024 00:00:01\n29/02/2024 23:59:59.5",
           "3/1/24 12:00:01 AM\n2/29/24 11:59:59.5\u202fPM",
           "29 Feb 2024 23:59:59.5\n1-Mar-24 00:00:01",
           "February 29, 2024, 11:59:59.5 pm\nMar 1 2024 00:00:01",
           "29/Feb/2024:23:59:59.5 +0000\n01/Mar/2024:00:00:01 +0000",
           "01/02/2024 10:00\n01/02/2024 10:00:01.5",
           "2024-03-01\n2024-03-01 00:00:01.5",
       }) {
    SCOPED_TRACE(rows);
    EXPECT_THAT(counts(load(std::string("Timestamp\n") + rows).due), ElementsAre(0, 1'500'000'000));
  }
}

TEST(Trace, AloneTheUsualMarkIsTheDecimalOne) {
  EXPECT_THAT(counts(load("arrival_s,wait_us\n0,1.250\n").wait), ElementsAre(1250));
  EXPECT_THAT(counts(load("arrival_s;wait_us\n0;1,250\n").wait), ElementsAre(1250));
}

TEST(Trace, ColumnsAreMappedAndScaled) {
  const std::string text = "When,Generated Tokens,cpu_us,Cycles\n1,10,5,1000\n3,7,6,10\n";
  const auto trace = load(text, "arrival=WHEN:s, Wait=GeneratedTokens:20us");
  EXPECT_THAT(counts(trace.due), ElementsAre(0, 2'000'000'000));
  EXPECT_THAT(counts(trace.wait), ElementsAre(200'000, 140'000));
  EXPECT_THAT(counts(trace.cpu), ElementsAre(5'000, 6'000));
  EXPECT_THAT(counts(load(text, "arrival=When:s,cpu=Cycles:0.3ns").cpu), ElementsAre(300, 3));
  EXPECT_FALSE(load(text, "arrival=When:s,cpu=none").has_service_times());

  const auto moved = load(text, "arrival=When:s,wait=cpu_us");
  EXPECT_THAT(counts(moved.wait), ElementsAre(5'000, 6'000));
  EXPECT_TRUE(moved.cpu.empty());
}

TEST(Trace, APluralIsNoUnit) {
  EXPECT_FALSE(load("arrival_ms,CPUs,waits,wait_min\n0,4,2,1\n").has_service_times());
}

TEST(Trace, SpeedDividesGapsAndLeavesServiceTimes) {
  const auto trace = load("arrival_s,wait_ms\n-1,4\n2,4\n", "", 1000);
  EXPECT_THAT(counts(trace.due), ElementsAre(0, 3'000'000));
  EXPECT_THAT(counts(trace.wait), ElementsAre(4'000'000, 4'000'000));
}

TEST(TraceSummary, FindsAPeakThatStraddlesWholeSeconds) {
  const auto summary = detail::summarize_trace(
      load("arrival_s,cpu_ms\n0,1\n4.6,2\n4.9,3\n4.9,4\n5.5,5\n5.6,6\n20,14\n"));
  EXPECT_EQ(summary.tasks, 7U);
  EXPECT_EQ(summary.span, 20s);
  EXPECT_EQ(summary.largest_burst, 2U);
  EXPECT_DOUBLE_EQ(summary.rates->mean_per_s, 0.35);
  EXPECT_DOUBLE_EQ(summary.rates->peak_per_s, 4);
  EXPECT_DOUBLE_EQ(summary.cpu->mean_ns, 5e6);
  EXPECT_EQ(summary.cpu->p50, 4ms);
  EXPECT_EQ(summary.cpu->p99, 14ms);
  EXPECT_FALSE(summary.wait);
}

TEST(TraceSummary, TheWindowShrinksWithTheSpan) {
  EXPECT_EQ(detail::summarize_trace(load("arrival_ms\n0\n250\n")).rates->window, 10ms);
  EXPECT_FALSE(detail::summarize_trace(load("arrival_ms\n7\n")).rates);
}

}  // namespace
}  // namespace poolbench::test
