#include <numeric>
#include <set>

#include "tests/pools/support.hpp"

namespace poolbench::test {
namespace {

std::uint64_t fibonacci(StealingPool& pool, int n) {
  if (n < 2) return n;
  std::uint64_t left = 0;
  std::uint64_t right = 0;
  pool.join([&] { left = fibonacci(pool, n - 1); }, [&] { right = fibonacci(pool, n - 2); });
  return left + right;
}

class ForkJoin : public testing::TestWithParam<unsigned> {
 protected:
  StealingPool pool{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Workers, ForkJoin, testing::Values(1, 2, 7));

TEST_P(ForkJoin, NestedJoinsGiveTheAnswer) { EXPECT_EQ(fibonacci(pool, 20), 6765U); }

TEST_P(ForkJoin, NestingDeeperThanTheDequeCompletes) {
  std::atomic<int> leaves{0};
  const std::function<void(int)> descend = [&](int depth) {
    if (depth > 0) pool.join([&] { descend(depth - 1); }, [&] { ++leaves; });
  };
  descend(1500);
  EXPECT_EQ(leaves, 1500);
}

TEST_P(ForkJoin, BothHalvesRunAndTheFirstExceptionWins) {
  bool second_ran = false;
  const auto second = [&] {
    second_ran = true;
    throw std::range_error("second");
  };
  EXPECT_THROW(pool.join([] { throw std::domain_error("first"); }, second), std::domain_error);
  EXPECT_TRUE(second_ran);
  EXPECT_THROW(pool.join([] {}, second), std::range_error);
}

// Only a temporary that cannot change itself may be copied.
TEST_P(ForkJoin, TheCallersOwnObjectsAreCalled) {
  struct Counter {
    void operator()() { ++calls; }
    int calls = 0;
  } named, moved;
  // NOLINTNEXTLINE(performance-move-const-arg)
  pool.join([&] { pool.join(named, std::move(moved)); }, [] {});
  EXPECT_EQ(named.calls + moved.calls, 2);
}

TEST_P(ForkJoin, AJobLeftOnTopOfAForkRunsToo) {
  std::atomic<int> runs{0};
  pool.scope([&](TaskGroup& group) {
    const std::function<void(int)> descend = [&](int depth) {
      if (depth == 0) return group.run([&] { ++runs; });
      pool.join([&] { descend(depth - 1); }, [&] { descend(depth - 1); });
    };
    descend(8);
  });
  EXPECT_EQ(runs, 256);
}

TEST_P(ForkJoin, AScopeAwaitsJobsThatItsJobsAdd) {
  std::vector<std::atomic<int>> runs(6000);
  pool.scope([&](TaskGroup& group) {
    for (std::size_t i = 0; i < runs.size(); i += 2) {
      group.run([&, i, owned = std::make_unique<int>(1)] {
        runs[i] += *owned;
        group.run([&, i] { ++runs[i + 1]; });
      });
    }
  });
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), 6000);
}

TEST_P(ForkJoin, AScopeFinishesItsJobsBeforeItThrows) {
  std::atomic<int> finished{0};
  const auto body = [&](TaskGroup& group) {
    group.run([] { throw std::range_error("job"); });
    for (int i = 0; i < 50; ++i) group.run([&] { ++finished; });
  };
  EXPECT_THROW(pool.scope(body), std::range_error);
  EXPECT_EQ(finished, 50);
}

TEST_P(ForkJoin, ParallelForVisitsEachIndexOnce) {
  for (const std::size_t grain : {0, 1, 7, 5000}) {
    std::vector<std::atomic<int>> visits(1001);
    pool.parallel_for(-500, 501, [&](int i) { ++visits[i + 500]; }, grain);
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1001) << grain;
  }
  pool.parallel_for(5, 5, [](int) { FAIL(); });
  pool.parallel_for(5, 2U, [](unsigned) { FAIL(); });
}

TEST_P(ForkJoin, ParallelForReachesTheEndsOfItsType) {
  std::atomic<int> sum{0};
  pool.parallel_for(std::int8_t{-128}, std::int8_t{127}, [&](std::int8_t i) { sum += i; });
  EXPECT_EQ(sum, -128 - 127);
}

TEST(Stealing, TheHalvesOfAJoinRunAtOnceAndAThiefsExceptionArrives) {
  StealingPool pool(2);
  std::latch both(2);
  const auto stolen = [&] {
    both.arrive_and_wait();
    throw std::range_error("stolen");
  };
  EXPECT_THROW(pool.join([&] { both.arrive_and_wait(); }, stolen), std::range_error);
}

// Only the oldest forks are shared at once, and a worker that does not fork shares no more.
TEST(Stealing, AFreeWorkerTakesAPrivateForkFromOneThatBlocksOrComputes) {
  StealingPool pool(2);
  for (const bool blocks : {true, false}) {
    std::atomic<bool> second_ran{false};
    const auto first = [&] {
      while (!second_ran) {
        if (blocks) second_ran.wait(false);
      }
    };
    const auto second = [&] {
      second_ran = true;
      second_ran.notify_one();
    };
    const std::function<void(int)> descend = [&](int depth) {
      depth > 0 ? pool.join([&] { descend(depth - 1); }, [] {}) : pool.join(first, second);
    };
    descend(20);
    EXPECT_TRUE(second_ran);
  }
}

TEST(Stealing, AGroupRefusesAThreadOutsideThePool) {
  StealingPool pool(1);
  pool.scope([](TaskGroup& group) {
    std::jthread([&] { EXPECT_THROW(group.run([] {}), std::logic_error); });
  });
}

TEST(Stealing, JoinOnAStoppedPoolThrows) {
  StealingPool pool(1);
  pool.shutdown();
  EXPECT_THROW(pool.join([] {}, [] {}), PoolStopped);
}

TEST(Stealing, ATaskBeneathOneThatRepostsItselfStillRuns) {
  StealingPool pool(1);
  std::atomic<bool> buried_ran{false};
  const std::function<void()> repost = [&] {
    if (!buried_ran) pool.post(repost);
  };
  pool.post([&] {
    pool.post([&] { buried_ran = true; });
    pool.post(repost);
  });
  EXPECT_TRUE(eventually([&] { return buried_ran.load(); }));
  buried_ran = true;
  pool.wait_idle();
}

TEST(Stealing, ShutdownNowReleasesAWorkerThatAwaitsAQueuedTask) {
  StealingPool pool(1);
  std::latch submitted(1);
  auto outer = pool.submit([&] {
    auto inner = pool.submit([] {});
    submitted.count_down();
    inner.get();
  });
  submitted.wait();
  EXPECT_EQ(pool.shutdown_now(), 1U);
  EXPECT_THROW(outer.get(), std::future_error);
}

TEST(Stealing, ProducersThatComeAndGoShareOneLane) {
  detail::stealing::Worker<>::TaskEntrance entrance;
  std::set<const void*> lanes;
  for (int i = 0; i < 100; ++i) {
    std::jthread([&] {
      auto& lane = entrance.lease_any();
      lanes.insert(&lane);
      lane.release_unused();
    });
  }
  EXPECT_EQ(lanes.size(), 1U);
}

TEST(Stealing, BadOptionsThrow) {
  EXPECT_THROW(StealingPool({.spin = -1ns}), std::invalid_argument);
  EXPECT_THROW(StealingPool({.batch = 0}), std::invalid_argument);
  EXPECT_THROW(StealingPool({.batch = 257}), std::invalid_argument);
}

}  // namespace
}  // namespace poolbench::test
