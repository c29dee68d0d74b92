// What the designs that resize have in common.
#include "tests/pools/support.hpp"

namespace poolbench::test {

template <class Pool>
class Resizing : public testing::Test {
 protected:
  /// A pool that grows and shrinks at the first chance.
  static Pool make(unsigned min, unsigned max) {
    if constexpr (std::is_same_v<Pool, ElasticPool>) {
      return Pool({.core = min, .max = max, .queue = 0, .keep_alive = 200us, .name = "sized"});
    } else if constexpr (std::is_same_v<Pool, ManagerPool>) {
      return Pool({.min = min, .max = max, .period = 200us, .name = "sized"});
    } else if constexpr (std::is_same_v<Pool, AdaptivePool>) {
      return Pool({.min = min, .max = max, .keep_alive = 1ms, .name = "sized"});
    } else {
      return Pool({.min = min, .max = max, .tick = 200us, .name = "sized"});
    }
  }
};
using ResizingPools = testing::Types<ElasticPool, ManagerPool, PollingPool, AdaptivePool>;
TYPED_TEST_SUITE(Resizing, ResizingPools, );

TYPED_TEST(Resizing, GrowsAndShrinksAgainAndAgainAndLeavesNoThread) {
  {
    auto pool = this->make(1, 6);
    for (int round = 0; round < 10; ++round) {
      Gate gate;
      for (int i = 0; i < 6; ++i) pool.post(gate.task());
      ASSERT_TRUE(gate.reached_by(6));
      EXPECT_THAT(pool.stats(), testing::Field(&PoolStats::threads, 6));
      gate.open();
      pool.wait_idle();
      ASSERT_TRUE(eventually([&] { return pool.stats().threads == 1; }));
    }
  }
  EXPECT_TRUE(eventually([] { return threads_named("sized-").empty(); }));
}

TYPED_TEST(Resizing, WithMinimumZeroPostsAroundExpiryAllRun) {
  auto pool = this->make(0, 2);
  for (int gap = 0; gap < 200; ++gap) {
    ASSERT_EQ(pool.submit([gap] { return gap; }).get(), gap);
    pool.wait_idle();
    std::this_thread::sleep_for(gap * 2us);  // Sweeps the post across the last worker's exit.
  }
  EXPECT_TRUE(eventually([&] { return pool.stats().threads == 0; }));
}

TYPED_TEST(Resizing, GrowsWhileItDrains) {
  auto pool = this->make(1, 2);
  std::promise<void> closing;
  auto parent = pool.submit([&] {
    closing.get_future().wait();
    return pool.submit([] { return 3; }).get();
  });
  const std::jthread closer([&] { pool.shutdown(); });
  EXPECT_TRUE(eventually([&] {
    try {
      pool.post([] {});
    } catch (const PoolStopped&) {
      return true;
    } catch (const TaskRejected&) {
      return false;
    }
    return false;
  }));
  EXPECT_TRUE(eventually([&] { return pool.stats().busy == 1 && pool.stats().queued == 0; }));
  closing.set_value();
  EXPECT_EQ(parent.get(), 3);
}

TYPED_TEST(Resizing, ATaskIsRefusedIfNoThreadCanStartForIt) {
  auto pool = this->make(0, 2);
  if constexpr (std::is_same_v<TypeParam, AdaptivePool>) {
    GTEST_SKIP() << "its posts start no thread; see Adaptive.ATaskWaitsUntilAThreadCanStart";
  } else {
    const ThreadLimit limit(0);
    EXPECT_THROW(pool.post([] { ADD_FAILURE(); }), std::system_error);
    EXPECT_FALSE(pool.try_post([] { ADD_FAILURE(); }));
    pool.wait_idle();
  }
  EXPECT_EQ(pool.submit([] { return 1; }).get(), 1);
}

TYPED_TEST(Resizing, FailedGrowthStrandsNoTask) {
  auto pool = this->make(1, 4);
  ASSERT_TRUE(eventually([&] { return pool.stats().threads == 1; }));
  const ThreadLimit limit(0);
  Gate gate;
  unsigned accepted = 0;
  for (int i = 0; i < 4; ++i) accepted += pool.try_post(gate.task());
  ASSERT_TRUE(gate.reached_by(1));
  EXPECT_EQ(pool.stats().threads, 1U);
  gate.open();
  pool.wait_idle();
  EXPECT_EQ(gate.arrived(), accepted);
}

}  // namespace poolbench::test
