#include "tests/pools/support.hpp"

namespace poolbench::test {
namespace {

// One worker held at the gate, and one task in a queue of one.
struct FullElasticPool {
  explicit FullElasticPool(RejectionPolicy policy,
                           std::function<void(std::function<void()>)> handler = {})
      : pool({.core = 1, .queue = 1, .policy = policy, .on_rejected = std::move(handler)}) {
    pool.post(gate.task());
    pool.post([] {});
  }
  ElasticPool pool;
  Gate gate;
};

}  // namespace

TEST(Elastic, Core3Max5Queue8Accepts13ThenReturnsTo3) {
  ElasticPool pool({.core = 3, .max = 5, .queue = 8, .keep_alive = 20ms, .name = "worked"});
  Gate gate;
  for (unsigned accepted = 1; accepted <= 13; ++accepted) {
    pool.post(gate.task());
    EXPECT_EQ(pool.stats().threads, accepted <= 11 ? 3 : accepted - 8);
  }
  EXPECT_THROW(pool.post(gate.task()), TaskRejected);
  EXPECT_THAT(pool.stats(), testing::FieldsAre(5, 5, 0, 8, 0, 1));
  gate.open();
  pool.wait_idle();
  EXPECT_EQ(gate.arrived(), 13U);
  EXPECT_TRUE(eventually([] { return threads_named("worked-").size() == 3; }));
  EXPECT_EQ(pool.stats().threads, 3U);
}

TEST(Elastic, BelowCoreEachPostStartsAThread) {
  ElasticPool pool({.core = 3, .initial = 1});
  for (const unsigned expected : {1U, 2U, 3U, 3U}) {
    EXPECT_EQ(pool.stats().threads, expected);
    pool.post([] {});
    pool.wait_idle();
  }
}

TEST(Elastic, InitialThreadsAboveCoreRetireAfterTheKeepAlive) {
  const auto start = std::chrono::steady_clock::now();
  const ElasticPool pool({.core = 1, .max = 4, .initial = 4, .keep_alive = 30ms});
  EXPECT_TRUE(eventually([&] { return pool.stats().threads < 4; }));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 30ms);
  EXPECT_TRUE(eventually([&] { return pool.stats().threads == 1; }));
}

TEST(Elastic, ATemporaryThreadTakesTheOldestTask) {
  ElasticPool pool({.core = 1, .max = 2, .queue = 2});
  std::vector<int> order;
  Gate gate;
  pool.post(gate.task());
  for (int i = 0; i < 3; ++i) pool.post([&, i] { order.push_back(i); });
  ASSERT_TRUE(eventually([&] { return pool.stats().completed == 3; }));
  EXPECT_THAT(order, testing::ElementsAre(0, 1, 2));
}

TEST(Elastic, WithoutAQueueATaskNeedsAFreeWorker) {
  ElasticPool pool({.core = 0, .max = 2, .queue = 0});
  Gate gate;
  EXPECT_TRUE(pool.try_post(gate.task()));
  EXPECT_TRUE(pool.try_post(gate.task()));
  EXPECT_FALSE(pool.try_post(gate.task()));
}

TEST(Elastic, DiscardBreaksTheFuture) {
  FullElasticPool full(RejectionPolicy::discard);
  auto future = full.pool.submit([] { ADD_FAILURE(); });
  EXPECT_THROW(future.get(), std::future_error);
  EXPECT_EQ(full.pool.stats().rejected, 1U);
}

TEST(Elastic, CallerRunsOnThePosterButNotForTryPost) {
  FullElasticPool full(RejectionPolicy::caller_runs);
  EXPECT_EQ(full.pool.submit([] { return std::this_thread::get_id(); }).get(),
            std::this_thread::get_id());
  EXPECT_FALSE(full.pool.try_post([] { ADD_FAILURE(); }));
}

TEST(Elastic, TheHandlerMayKeepATaskForLater) {
  std::function<void()> kept;
  FullElasticPool full(RejectionPolicy::handler, [&](auto task) { kept = std::move(task); });
  auto future = full.pool.submit([owned = std::make_unique<int>(4)] { return *owned; });
  kept();
  kept();
  EXPECT_EQ(future.get(), 4);
}

TEST(Elastic, BlockLosesNothingAndNeverOverfillsTheQueue) {
  for (const std::size_t capacity : {0U, 2U}) {
    ElasticPool pool({.core = 0,
                      .max = 2,
                      .queue = capacity,
                      .keep_alive = 50us,
                      .policy = RejectionPolicy::block});
    {
      std::vector<std::jthread> producers(3);
      for (auto& producer : producers) {
        producer = std::jthread([&] {
          for (int i = 0; i < 300; ++i)
            pool.post([&] { EXPECT_LE(pool.stats().queued, capacity); });
        });
      }
    }
    pool.wait_idle();
    EXPECT_EQ(pool.stats().completed, 900U);
    EXPECT_EQ(pool.stats().rejected, 0U);
  }
}

TEST(Elastic, ShutdownReleasesABlockedPoster) {
  FullElasticPool full(RejectionPolicy::block);
  std::jthread poster([&] { EXPECT_THROW(full.pool.post([] {}), PoolStopped); });
  const std::jthread closer([&] { full.pool.shutdown(); });
  poster.join();
  full.gate.open();
}

TEST(Elastic, AWorkerCannotBlockOnItsOwnPool) {
  ElasticPool pool({.core = 1, .queue = 0, .policy = RejectionPolicy::block});
  pool.submit([&] { EXPECT_THROW(pool.post([] {}), WouldDeadlock); }).get();
}

TEST(Elastic, InvalidOptionsAreNamed) {
  const auto refused = [](const ElasticOptions& options, const char* words) {
    EXPECT_THAT([&] { ElasticPool{options}; },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words)));
  };
  refused({.core = 3, .max = 2}, "core (3) must not exceed max (2)");
  refused({.core = 0}, "max must be between 1");
  refused({.core = 1, .initial = 2}, "initial (2)");
  refused({.keep_alive = 0s}, "keep-alive");
  refused({.keep_alive = std::chrono::nanoseconds::max()}, "keep-alive");
  refused({.policy = RejectionPolicy::handler}, "on_rejected");
}

}  // namespace poolbench::test
