#include "tests/pools/support.hpp"

namespace poolbench::test {

TEST(Polling, Min2Max4RunsTenLongTasksFourAtATimeAndEndsWith2) {
  PollingPool pool({.min = 2, .max = 4});
  std::vector<Gate> waves(3);
  for (std::size_t i = 0; i < 10; ++i) pool.post(waves[i / 4].task());
  ASSERT_TRUE(waves[0].reached_by(4));
  EXPECT_THAT(pool.stats(), testing::FieldsAre(4, 4, 0, 6, 0, 0));
  waves[0].open();
  ASSERT_TRUE(waves[1].reached_by(4));
  EXPECT_THAT(pool.stats(), testing::FieldsAre(4, 4, 0, 2, 4, 0));
  waves[1].open();
  ASSERT_TRUE(waves[2].reached_by(2));
  EXPECT_EQ(pool.stats().threads, 4U);  // Two running tasks are not below the minimum.
  waves[2].open();
  pool.wait_idle();
  EXPECT_THAT(pool.stats(), testing::FieldsAre(2, 0, 2, 0, 10, 0));
}

TEST(Polling, ABatchOfOneStartsOneTaskATick) {
  const auto start = std::chrono::steady_clock::now();
  PollingPool pool({.tick = 10ms, .batch = 1});
  for (int i = 0; i < 4; ++i) pool.post([] {});
  pool.wait_idle();
  EXPECT_GE(std::chrono::steady_clock::now() - start, 40ms);
}

TEST(Polling, AnEmptyPoolEndsWithoutWaitingForATick) {
  PollingPool pool({.tick = 24h});
  EXPECT_EQ(pool.stats().threads, 4U);
  pool.post([] { ADD_FAILURE(); });
  EXPECT_EQ(pool.shutdown_now(), 1U);
}

TEST(Polling, InvalidOptionsThrow) {
  EXPECT_THROW(PollingPool({.min = 26}), std::invalid_argument);
  EXPECT_THROW(PollingPool({.tick = -1ms}), std::invalid_argument);
  EXPECT_THROW(PollingPool({.batch = 0}), std::invalid_argument);
}

}  // namespace poolbench::test
