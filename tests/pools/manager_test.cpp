#include <unistd.h>

#include <poolbench/manager_log.hpp>

#include "tests/pools/support.hpp"

namespace poolbench::test {

using EventKind = ManagerEvent::Kind;

TEST(Manager, TheMonitorsRule) {
  const auto size = [](unsigned threads, unsigned busy, std::size_t queued = 0, unsigned min = 8) {
    return detail::monitored_size({.min = min}, {threads, busy, threads - busy, queued});
  };
  EXPECT_EQ(size(8, 8), 10U);
  EXPECT_EQ(size(2, 2, 0, 1), 3U);
  EXPECT_EQ(size(1000, 1000), 1024U);
  EXPECT_EQ(size(100, 99), 100U);
  EXPECT_EQ(size(100, 61), 100U);
  EXPECT_EQ(size(100, 60), 70U);
  EXPECT_EQ(size(100, 60, 25), 85U);
  EXPECT_EQ(size(10, 0), 8U);
  EXPECT_EQ(size(1, 0, 0, 0), 0U);
  EXPECT_EQ(size(1, 0, 1, 0), 1U);
  EXPECT_EQ(size(0, 0, 0, 0), 0U);
}

TEST(Manager, GrowsAndShrinksInTheStatedSteps) {
  std::vector<unsigned> sizes;
  ManagerPool pool({.max = 16, .period = 2ms, .observer = [&](const ManagerEvent& event) {
                      if (event.count > 0) sizes.push_back(event.stats.threads);
                    }});
  Gate gate;
  for (int i = 0; i < 16; ++i) pool.post(gate.task());
  ASSERT_TRUE(gate.reached_by(16));
  gate.open();
  ASSERT_TRUE(eventually([&] { return pool.stats().threads == 8; }));
  pool.shutdown();
  EXPECT_THAT(sizes, testing::ElementsAre(8, 10, 12, 15, 16, 12, 9, 8));
}

TEST(Manager, EachTaskIsQueuedAssignedAndStartedInThatOrder) {
  std::vector<ManagerEvent> events;
  {
    ManagerPool pool(
        {.min = 3, .max = 3, .observer = [&](const auto& event) { events.push_back(event); }});
    for (int i = 0; i < 100; ++i) pool.post([] {});
  }
  EXPECT_TRUE(std::ranges::is_sorted(events, {}, &ManagerEvent::time));
  std::vector<std::vector<EventKind>> by_task(101);
  for (const auto& event : events) by_task.at(event.task).push_back(event.kind);
  EXPECT_THAT(std::vector(by_task.begin() + 1, by_task.end()),
              testing::Each(testing::ElementsAre(EventKind::task_queued, EventKind::task_assigned,
                                                 EventKind::task_started)));
}

TEST(Manager, AnObserverThatCallsItsPoolGetsAnError) {
  std::atomic<int> errors{0};
  ManagerPool pool({.min = 1, .max = 1, .observer = [&](const ManagerEvent& event) {
                      if (event.kind == EventKind::task_started) static_cast<void>(pool.stats());
                    }});
  pool.set_exception_handler([&](const std::exception_ptr& error) {
    EXPECT_THROW(std::rethrow_exception(error), WouldDeadlock);
    ++errors;
  });
  EXPECT_EQ(pool.submit([] { return 2; }).get(), 2);
  EXPECT_EQ(errors, 1);
}

TEST(Manager, TheLogHasALineForEachEvent) {
  const std::string path = testing::TempDir() + "manager-" + std::to_string(getpid()) + ".log";
  ManagerPool({.min = 1, .max = 1, .period = 1h, .observer = log_to_file(path)}).post([] {});
  std::vector<std::string> lines;
  std::ifstream log(path);
  for (std::string time, rest; log >> time && std::getline(log, rest); lines.push_back(rest)) {
    EXPECT_THAT(time, testing::MatchesRegex("20[0-9-]{8}T[0-9:]{8}\\.[0-9]{6}Z"));
  }
  std::filesystem::remove(path);
  EXPECT_THAT(lines,
              testing::ElementsAre(" threads_added count=1 threads=1 busy=0 queued=0",
                                   " task_queued task=1 threads=1 busy=0 queued=1",
                                   " task_assigned task=1 worker=0 threads=1 busy=1 queued=0",
                                   " task_started task=1 worker=0 threads=1 busy=1 queued=0"));
}

TEST(Manager, ALogThatCannotBeWrittenIsAnError) {
  EXPECT_THROW(log_to_file("/dev/null/log"), std::system_error);
  EXPECT_THROW(log_to_file("/dev/full")(ManagerEvent{}), std::system_error);
}

TEST(Manager, PoolsResizeIndependently) {
  ManagerPool loaded({.min = 1, .max = 3, .period = 1ms});
  const ManagerPool quiet({.min = 1, .max = 3, .period = 1ms});
  Gate gate;
  for (int i = 0; i < 3; ++i) loaded.post(gate.task());
  EXPECT_TRUE(gate.reached_by(3));
  EXPECT_EQ(quiet.stats().threads, 1U);
}

TEST(Manager, InvalidOptionsThrow) {
  EXPECT_THROW(ManagerPool({.min = 9, .max = 8}), std::invalid_argument);
  EXPECT_THROW(ManagerPool({.period = 0s}), std::invalid_argument);
  EXPECT_THROW(ManagerPool({.shrink_percent = 101}), std::invalid_argument);
  EXPECT_THROW(ManagerPool({.low_busy_percent = 100}), std::invalid_argument);
}

}  // namespace poolbench::test
