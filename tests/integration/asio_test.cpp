#include <poolbench/asio.hpp>

#include <numeric>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include "tests/integration/bounded.hpp"

namespace poolbench::test {
namespace {

namespace asio = boost::asio;

// Waits for a timer between its steps, and counts those that ran on a worker.
asio::awaitable<int> steps_on_a_worker(std::function<bool()> on_worker, int steps) {
  asio::steady_timer timer(co_await asio::this_coro::executor);
  int count = 0;
  for (int i = 0; i < steps; ++i) {
    timer.expires_after(1us);
    co_await timer.async_wait(asio::use_awaitable);
    count += on_worker() ? 1 : 0;
  }
  co_return count;
}

asio::awaitable<void> yield_for_ever(std::shared_ptr<std::atomic<int>> turns) {
  const auto executor = co_await asio::this_coro::executor;
  for (;; ++*turns) co_await asio::post(executor, asio::use_awaitable);
}

// Not templates, so that Asio's machinery is compiled once for all designs.

std::future<int> spawn_steps(const asio::any_io_executor& executor,
                             std::function<bool()> on_worker) {
  return asio::co_spawn(executor, steps_on_a_worker(std::move(on_worker), 10), asio::use_future);
}

std::future<void> spawn_yielder(const asio::any_io_executor& executor,
                                std::shared_ptr<std::atomic<int>> turns) {
  return asio::co_spawn(executor, yield_for_ever(std::move(turns)), asio::use_future);
}

template <class Pool>
std::function<bool()> on_worker_of(Pool& pool) {
  return [&pool] { return pool.worker_index().has_value(); };
}

template <class Pool>
class Asio : public testing::Test {};
TYPED_TEST_SUITE(Asio, AllPools, );

TYPED_TEST(Asio, PostRunsAMoveOnlyHandlerOnAWorker) {
  TypeParam pool(1);
  TypeParam other(1);
  EXPECT_TRUE(asio_executor(pool) == asio_executor(pool));
  EXPECT_TRUE(asio_executor(pool) != asio_executor(other));
  std::packaged_task<bool()> handler(on_worker_of(pool));
  std::future<bool> on_worker = handler.get_future();
  asio::post(asio_executor(pool), [once = std::move(handler)]() mutable { once(); });
  EXPECT_TRUE(on_worker.get());
}

TYPED_TEST(Asio, AStrandRunsItsHandlersInOrderAndOutlastsOneThatThrows) {
  TypeParam pool(3);
  std::atomic<int> errors{0};
  pool.set_exception_handler([&](const std::exception_ptr&) { ++errors; });
  const auto strand = asio::make_strand(asio_executor(pool));
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> seen;
  for (const int number : expected) {
    asio::post(strand, [&, number] {
      seen.push_back(strand.running_in_this_thread() ? number : -1);
      if (number % 100 == 0) throw std::runtime_error("from a handler");
    });
  }
  pool.wait_idle();
  EXPECT_EQ(seen, expected);
  EXPECT_EQ(errors, 5);
}

TYPED_TEST(Asio, BindExecutorMovesACompletionToThePool) {
  TypeParam pool(1);
  bool on_worker = false;
  asio::io_context io;
  asio::steady_timer timer(io, 1us);
  timer.async_wait(asio::bind_executor(
      asio_executor(pool), [&](boost::system::error_code) { on_worker = on_worker_of(pool)(); }));
  io.run();
  pool.wait_idle();
  EXPECT_TRUE(on_worker);
}

TYPED_TEST(Asio, CoSpawnKeepsACoroutineOnThePool) {
  TypeParam pool(2);
  EXPECT_EQ(spawn_steps(asio_executor(pool), on_worker_of(pool)).get(), 10);
  EXPECT_EQ(spawn_steps(asio::make_strand(asio_executor(pool)), on_worker_of(pool)).get(), 10);
}

TYPED_TEST(Asio, AStoppedPoolDestroysWhatItIsGiven) {
  TypeParam pool(1);
  pool.shutdown();
  const auto turns = std::make_shared<std::atomic<int>>(0);
  asio::post(asio_executor(pool), [turns] { ++*turns; });
  EXPECT_THROW(spawn_yielder(asio_executor(pool), turns).get(), std::future_error);
  EXPECT_EQ(*turns, 0);
  EXPECT_EQ(turns.use_count(), 1);
}

TYPED_TEST(Asio, ShutdownNowFreesCoroutinesWhetherQueuedOrRunning) {
  TypeParam pool(2);
  const auto turns = std::make_shared<std::atomic<int>>(0);
  std::vector<std::future<void>> ends(8);
  for (auto& end : ends) end = spawn_yielder(asio_executor(pool), turns);
  EXPECT_TRUE(eventually([&] { return *turns > 20; }));
  pool.shutdown_now();
  for (auto& end : ends) EXPECT_THROW(end.get(), std::future_error);
  EXPECT_EQ(turns.use_count(), 1);
}

template <class Pool>
class AsioWhenFull : public testing::Test {
 protected:
  template <class Test>
  static void under_every_policy(Test test) {
    using enum RejectionPolicy;
    for (const RejectionPolicy policy : {abort, discard, block, caller_runs, handler}) {
      SCOPED_TRACE(static_cast<int>(policy));
      const RejectionHandler drop = [](const std::function<void()>&) {};
      Pool pool = one_worker_and<Pool>(0, policy, policy == handler ? drop : nullptr);
      test(pool);
    }
  }
};
TYPED_TEST_SUITE(AsioWhenFull, BoundedDesigns, );

TYPED_TEST(AsioWhenFull, NoHandlerIsLostOrRunByItsPoster) {
  this->under_every_policy([](TypeParam& pool) {
    int on_worker = 0;
    for (int i = 0; i < 50; ++i) {
      asio::post(asio_executor(pool), [&] { on_worker += pool.worker_index() ? 1 : 0; });
    }
    pool.wait_idle();
    EXPECT_EQ(on_worker, 50);
  });
}

TYPED_TEST(AsioWhenFull, HandlersAndStrandsPostWithoutWaitingForThemselves) {
  this->under_every_policy([](TypeParam& pool) {
    const auto strand = asio::make_strand(asio_executor(pool));
    int turns = 0;
    std::function<void()> again = [&] {
      if (++turns < 100) asio::post(strand, again);
    };
    asio::post(strand, again);
    pool.wait_idle();
    EXPECT_EQ(turns, 100);
    EXPECT_EQ(spawn_steps(strand, on_worker_of(pool)).get(), 10);
  });
}

TYPED_TEST(AsioWhenFull, ShutdownReleasesAPosterThatWaits) {
  this->under_every_policy([](TypeParam& pool) {
    Gate gate;
    pool.post(gate.task());
    ASSERT_TRUE(gate.reached_by(1));
    bool ran = false;
    std::jthread poster([&] { asio::post(asio_executor(pool), [&] { ran = true; }); });
    std::jthread closer([&] { pool.shutdown(); });
    poster.join();
    gate.open();
    closer.join();
    EXPECT_FALSE(ran);
  });
}

TYPED_TEST(AsioWhenFull, APlainTaskIsToldThatItCannotWait) {
  auto pool = one_worker_and<TypeParam>(0, RejectionPolicy::abort);
  EXPECT_THROW(pool.submit([&] { asio::post(asio_executor(pool), [] {}); }).get(), WouldDeadlock);
}

}  // namespace
}  // namespace poolbench::test
