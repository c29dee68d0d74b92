// Tables as databases, spreadsheets and people write them.
#include <fmt/format.h>

#include "harness/trace/summary.hpp"
#include "tests/trace/support.hpp"

namespace poolbench::test {
namespace {

using testing::ElementsAre;

TEST(Table, TotalsAndFootersAreLeftOutWithANote) {
  for (const char* footer :
       {"Total,10,500", "TOTAL:,,500", "Grand total,10,500", "Summe,10,500", ",10,500", ",,500",
        "Total", "Average,5,250\nMax,10,300", "\nExported by the database on Monday at 10"}) {
    SCOPED_TRACE(footer);
    const auto trace = load(std::string("id,arrival_ms,cpu_us\n1,0,200\n2,10,300\n") + footer);
    EXPECT_THAT(in_us(trace.cpu), ElementsAre(200, 300));
    expect_warnings(trace, {"Left out of the trace, as a total or other text: line "});
  }
  const auto named = load("path,arrival_ms,cpu_us\n/a,0,200\n/b,10,300\nTotal,10,500\n");
  EXPECT_THAT(in_us(named.cpu), ElementsAre(200, 300));
  expect_warnings(named, {"line 4 ('Total')"});
}

TEST(Table, SubtotalsAreLeftOutWhereverTheyStand) {
  const auto trace =
      load("path,arrival_ms,cpu_us\n/a,0,200\nSubtotal,0,200\n/b,10,300\n/b Total,,300\n");
  EXPECT_THAT(in_us(trace.cpu), ElementsAre(200, 300));
  expect_warnings(trace, {"line 3 ('Subtotal'), line 5 ('/b Total')"});
}

TEST(Table, WhatMayBeATotalIsKeptWithAWarning) {
  for (const char* label : {"Summe", "", "/c"}) {
    const auto trace =
        load(fmt::format("path,arrival_ms,cpu_us\n/a,0,200\n/b,9,300\n{},9,500", label));
    EXPECT_EQ(trace.due.size(), 3U);
    expect_warnings(trace, {"last task is as long as all the others together"});
  }
  expect_warnings(load("id,arrival_ms,cpu_us\nTotal,10,500\n1,0,200\n2,10,300\n"),
                  {"Line 2 ('Total') of the trace is read as a task"});
}

TEST(Table, ASecondRowOfHeadingsIsLeftOutWithANote) {
  const auto trace = load("time,size\nUTC,tokens\n10:00:00.5,7\n10:00:01,9\n");
  EXPECT_THAT(in_ms(trace.due), ElementsAre(0, 500));
  expect_warnings(trace, {"line 2 ('UTC')"});
}

TEST(Table, ASpreadsheetsErrorIsNoComment) {
  for (const std::string error : {"#DIV/0!", "#N/A", "#WERT!", "####"}) {
    expect_refusal_as({"load.csv"}, fmt::format("arrival_ms,cpu_us\n0,1\n{},1\n2,1\n", error),
                      "line 3, column 1");
    EXPECT_THAT(in_ms(load(fmt::format("id,arrival_ms\n1,0\n{},1\n3,2\n", error)).due),
                ElementsAre(0, 1, 2));
  }
}

TEST(Table, ATaskMayHaveTheNameOfATotalOrOfAComment) {
  const auto sums = load("call,arrival_ms\nget,0\nsum,1\nget,2\nsum,3\n");
  EXPECT_THAT(in_ms(sums.due), ElementsAre(0, 1, 2, 3));
  expect_warnings(sums, {});
  expect_warnings(load("call,arrival_ms\nget,0\ntotal,1\nget,2\n"),
                  {"Line 3 ('total') of the trace is read as a task"});
  EXPECT_THAT(in_ms(load("order,arrival_ms\n#17,0\n#18,4\n").due), ElementsAre(0, 4));
}

TEST(Table, EveryShapeGivesTheSameTasks) {
  for (const char* text : {
           "arrival_ms,cpu_us,wait_ms\n0,200,3\n10,300,0\n(2 rows)\n",
           "# made today\narrival_ms,cpu_us,wait_ms\n0,200,3\n# lunch, 1\n10,300,0\n# end\n",
           "arrival,cpu,wait\nms,us,ms\n0,200,3\n10,300,0\n",
           "arrival;cpu;wait;note\n[ms];(\u00b5s);msec;\n0;200;3\n10;300;0\n",
           "arrival_ms,cpu_us,wait_ms\nms,us,ms\n0,200,3\n10,300,0\n",
           "arrival_ms,cpu_us,wait_ms\n0,200,3\n10,300,-\n",
           "arrival_ms,cpu_us,wait_ms\n0,200,3\n10,300,\n",
           "arrival_ms\tcpu_us\twait_ms\n0\t200\t3\n10\t300\t\\N\n",
           "arrival_ms|cpu_us|wait_ms\n0|200|3\n10|300|\n",
           " arrival_ms | cpu_us | wait_ms \n------------+--------+---------\n"
           "          0 |    200 |       3\n         10 |    300 |        \n(2 rows)\n\n",
           "+------------+--------+---------+\n| arrival_ms | cpu_us | wait_ms |\n"
           "+------------+--------+---------+\n|          0 |    200 |       3 |\n"
           "|         10 |    300 |    NULL |\n+------------+--------+---------+\n"
           "2 rows in set (0.00 sec)\n",
           "| arrival_ms | cpu_us | wait_ms |\n|---:|---:|---:|\n| 0 | 200 | 3 |\n| 10 | 300 | 0 |",
           "arrival_ms  cpu_us  wait_ms\n----------  ------  -------\n"
           "0           200     3\n10          300     -\n",
           "┌────────────┬────────┬─────────┐\n│ arrival_ms │ cpu_us │ wait_ms │\n├──┼──┼──┤\n"
           "│ 0 │ 200 │ 3 │\n│ 10 │ 300 │   │\n└──┴──┴──┘\n",
           "arrival_ms cpu_us wait_ms\n0 200 3\n10 300 0\n",
           "# arrival_ms cpu_us wait_ms\n0.0e+00 2.0e+02 3.0e+00\n1.0e+01 3.0e+02 0.0e+00\n",
           "request   timestamp                 cpu (us)  wait (ms)\n"
           "GET /a b  2024-03-13 10:00:00.000   200       3\n"
           "GET /c    2024-03-13 10:00:00.010   300       0\n",
           "time,cpu_us,wait_ms\n10:00:00.250,200,3\n10:00:00.260,300,0\n",
           "time_s,cpu_us,wait_ms\n5,200,3\n5.01,300,0\n",
           "date,time,cpu_us,wait_ms\n2024-03-13,23:59:59.995,200,3\n2024-03-14,0:00:00.005,300,0",
           "arrival_ms,cpu_us,wait_ms,caf\xe9\n0,200,3,M\xfcller\n10,300,0,\x80\n",
           "arrival_ms,cpu_\xb5s,wait_ms\n0,200,3\n10,300,0\n",
           "start_ms,end_ms,cpu_us\n0,3.2,200\n10,10.3,300\n",
       }) {
    SCOPED_TRACE(text);
    const auto trace = load(text);
    EXPECT_THAT(in_ms(trace.due), ElementsAre(0, 10));
    EXPECT_THAT(in_us(trace.cpu), ElementsAre(200, 300));
    EXPECT_THAT(in_ms(trace.wait), ElementsAre(3, 0));
    expect_warnings(trace, {});
  }
}

TEST(Table, AnAmbiguousShapeIsRefusedByItsCause) {
  const auto refusal = [](const char* text, const char* message) {
    expect_refusal_as({"load.csv"}, text, message);
  };
  refusal("arrival_ms  cpu_us  wait_ms\n0  200  3\n10          4\n", "blanks split the row into 2");
  refusal("arrival_ms,cpu_us\ns,us\n0,1\n", "the unit 's' contradicts the name 'arrival_ms'");
  refusal("time_ms\n5\n2\n9\n3\n7\n1\n", "so it may hold durations");
  refusal("time\n23:00:00\n01:00:00\n12:00:00\n06:00:00\n", "too far out of order to tell its day");
  refusal("time\n2024-03-13 10:00 IST\n2024-03-13 10:00 CET\n", "the offset of IST is not certain");
  refusal("start_ms,end_ms\n5,9\n7,6\n", "line 3, column 2 ('end_ms'): '6' is before the task's");
}

TEST(Table, TimesAsProgramsPrintThem) {
  for (const char* rows : {
           "10:00:00.250\n10:00:01.750",
           "23:59:59.250\n00:00:00.750",
           "00:00:00.750\n23:59:59.250",
           "11:59:59.250 PM\n12:00:00.750 AM",
           "2024-03-13 10:00:00.25 +0000 UTC\n2024-03-13 11:00:01.75 +0100 CET m=+1.500000001",
           "2024-03-13 10:00:00.25 CET\n2024-03-13 10:00:01.75 CET",
           "2024-03-31 01:59:59.25 CET\n2024-03-31 03:00:00.75 CEST",
           "2024-03-13 10:00:00.25 Europe/Paris\n2024-03-13 10:00:01.75 Europe/Paris",
           "[13/Mar/2024:10:00:00.25 +0000]\n[13/Mar/2024:10:00:01.75 +0000]",
           "Sun Dec 31 23:59:59.25 CET 2023\nMon Jan  1 00:00:00.75 CET 2024",
           "2024-03-13 10:00:00.25 IST\n2024-03-13 10:00:01.75 IST",
           "2024-03-13T10:00:00.25+01:00[Europe/Paris]\n2024-03-13T09:00:01.75Z[UTC]",
           "\"Mar 13, 2024 @ 10:00:00.250\"\n\"Mar 13, 2024 @ 10:00:01.750\"",
           "Mar 13, 2024 @ 10:00:00.250\nMar 13, 2024 @ 10:00:01.750",
       }) {
    SCOPED_TRACE(rows);
    EXPECT_THAT(in_ms(load(std::string("time\n") + rows).due), ElementsAre(0, 1500));
  }
}

TEST(Table, AnUnusedColumnOfTimesIsNamedWithTheFlagThatUsesIt) {
  for (const auto& [name, pair] : {std::pair{"io_wait_ms", "wait=io_wait_ms"},
                                   {"db_ms", "wait=db_ms"},
                                   {"blocked", "wait=blocked:ms"},
                                   {"latency_ms", "duration=latency_ms"}}) {
    SCOPED_TRACE(name);
    const std::string text = fmt::format("arrival_ms,cpu_us,{}\n0,1000,4\n", name);
    expect_warnings(load(text), {fmt::format("'{}' looks like a task's time, but is not replayed. "
                                             "To use it, give --columns {}",
                                             name, pair)});
    const auto used = load(text, pair);
    EXPECT_THAT(in_ms(used.wait), ElementsAre(pair[0] == 'w' ? 4 : 3));
    expect_warnings(used, {});
  }
  expect_warnings(load("arrival_ms,cpu_us,bytes,status,queue_ms,timeout_s\n0,1,2,200,4,30\n"), {});
}

TEST(Table, TheOfferedFlagKeepsWhatWasTypedAndWorksAsItStands) {
  const std::string text = "when,\"Wait: disk, net (ms)\"\n0,4\n";
  const std::string offered = "arrival=when:s,wait=Wait  disk  net (ms)";
  expect_warnings(load(text, "arrival=when:s"), {"--columns '" + offered + "'"});
  EXPECT_THAT(in_ms(load(text, offered).wait), ElementsAre(4));
}

TEST(Table, ADurationIsWaitingUnlessAShareOfItIsCpu) {
  for (const char* text :
       {"start_ms,end_ms\n0,10\n5,25\n", "arrival_ms,duration_ms\n0,10\n5,20\n",
        "end_ms,duration_ms\n10,10\n25,20\n", "timestamp_ms,duration\n0,00:00:00.01\n5,20ms\n",
        "started_at,ended_at\n23:59:59.990,00:00:00.000\n23:59:59.995,00:00:00.015\n"}) {
    SCOPED_TRACE(text);
    const auto waiting = load(text);
    EXPECT_THAT(in_ms(waiting.due), ElementsAre(0, 5));
    EXPECT_THAT(in_ms(waiting.wait), ElementsAre(10, 20));
    EXPECT_TRUE(waiting.cpu.empty());
    expect_warnings(waiting, {"replayed as waiting. --cpu-share"});

    const auto shared = load_as({.file = "load.csv", .cpu_share = 0.3}, text);
    EXPECT_THAT(in_ms(shared.cpu), ElementsAre(3, 6));
    EXPECT_THAT(in_ms(shared.wait), ElementsAre(7, 14));
    expect_warnings(shared, {});
  }
  expect_warnings(load_as({.file = "load.csv", .cpu_share = 0.3}, "arrival_s,cpu_us\n0,5\n"),
                  {"--cpu-share is not used"});
}

TEST(Table, WhatARecorderDroppedIsCounted) {
  expect_warnings(
      load("arrival_ns,cpu_ns,wait_ns\n0,5,0\n# dropped 3 tasks\n9,5,0\n# dropped 4 tasks\n"),
      {"The recorder dropped 7 tasks"});
}

TEST(Table, DurationsThatWereRoundedAwayAreNoted) {
  expect_warnings(load("start_ms,end_ms\n1,1\n2,3\n3,3\n"),
                  {"2 of the trace's 3 tasks take no time", "replayed as waiting"});
}

// 100 tasks in each of three seconds. Their CPU times count up.
std::string rounded_rows(const std::string& header, const std::string& before_second) {
  std::string text = header + ",cpu_us\n";
  for (int task = 0; task < 300; ++task)
    text += fmt::format("{}{},{}\n", before_second, task / 100, task);
  return text;
}

std::size_t largest_burst(const detail::Trace& trace) {
  return detail::summarize_trace(trace).largest_burst;
}

TEST(Spreading, ClockTimesAreSpreadWithinTheirSecondByTheSeed) {
  for (const std::string& text :
       {rounded_rows("time", "2024-03-13 10:00:0"), rounded_rows("time", "10:00:0"),
        rounded_rows("timestamp_s", "171032400")}) {
    const auto trace = load(text);
    expect_warnings(trace, {"whole seconds, so the arrivals are spread"});
    EXPECT_EQ(largest_burst(trace), 1U);
    EXPECT_TRUE(std::ranges::is_sorted(trace.cpu));
    for (const int task : {50, 100, 150, 200, 250, 299})
      EXPECT_NEAR(static_cast<double>(trace.due[task].count()) / 1e9, task / 100.0, 0.15);
    EXPECT_EQ(counts(load(text).due), counts(trace.due));
    EXPECT_NE(counts(load_as({.file = "load.csv", .seed = 2}, text).due), counts(trace.due));

    const auto kept = load_as({.file = "load.csv", .spread = false}, text);
    EXPECT_EQ(largest_burst(kept), 100U);
    expect_warnings(kept, {});
  }
  expect_warnings(load(rounded_rows("time", "2024-03-13 10:0")), {"whole minutes"});
  expect_warnings(load(rounded_rows("time", "10:00:00.")), {"steps of 100ms"});
}

TEST(Spreading, OffsetsStayAsTypedUnlessAsked) {
  const std::string text = rounded_rows("arrival_s", "");
  EXPECT_EQ(largest_burst(load(text)), 100U);
  expect_warnings(load(text), {"arrive in bursts. If they were only rounded, add --spread on"});
  EXPECT_EQ(largest_burst(load_as({.file = "load.csv", .spread = true}, text)), 1U);
}

}  // namespace
}  // namespace poolbench::test
