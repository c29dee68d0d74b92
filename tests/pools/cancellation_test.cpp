#include <stop_token>

#include "tests/pools/support.hpp"

namespace poolbench::test {

template <class Pool>
class Cancellation : public testing::Test {};
TYPED_TEST_SUITE(Cancellation, AllPools, );

TYPED_TEST(Cancellation, AQueuedTaskWhoseTokenIsStoppedDoesNotRun) {
  TypeParam pool(1);
  Gate gate;
  pool.post(gate.task());
  ASSERT_TRUE(gate.reached_by(1));
  const std::stop_source stopped;
  const std::stop_source live;
  bool ran = false;
  pool.post(stopped.get_token(), [] { ADD_FAILURE(); });
  pool.post(live.get_token(), [&] { ran = true; });
  const auto twice = [](std::unique_ptr<int> n) { return *n * 2; };
  const auto cancelled = pool.submit(stopped.get_token(), twice, nullptr).share();
  auto kept = pool.submit(live.get_token(), twice, std::make_unique<int>(21));
  stopped.request_stop();
  gate.open();
  pool.wait_idle();
  EXPECT_THROW(cancelled.get(), TaskCancelled);
  EXPECT_EQ(kept.get(), 42);
  EXPECT_TRUE(ran);
}

TYPED_TEST(Cancellation, ATaskThatHasStartedKeepsItsResult) {
  TypeParam pool(1);
  const std::stop_source source;
  EXPECT_TRUE(pool.submit(source.get_token(), [&] { return source.request_stop(); }).get());
}

TYPED_TEST(Cancellation, ShutdownNowStopsThePoolsToken) {
  TypeParam pool(1);
  std::latch started(1);
  pool.post([&] {
    std::latch stopped(1);
    const std::stop_callback wake(pool.stop_token(), [&] { stopped.count_down(); });
    started.count_down();
    stopped.wait();
  });
  started.wait();
  const auto queued = pool.submit(pool.stop_token(), [] {}).share();
  EXPECT_EQ(pool.shutdown_now(), 1U);
  EXPECT_THROW(queued.get(), TaskCancelled);
}

TYPED_TEST(Cancellation, ShutdownLeavesThePoolsTokenAlone) {
  TypeParam pool(1);
  pool.shutdown();
  EXPECT_FALSE(pool.stop_token().stop_requested());
}

}  // namespace poolbench::test
