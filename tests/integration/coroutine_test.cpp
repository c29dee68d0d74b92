#include <cstdlib>
#include <new>

#include <poolbench/coroutine.hpp>

#include "tests/integration/bounded.hpp"

namespace {

std::atomic<std::size_t> allocations{0};

}  // namespace

// The array forms call these, or come as a pair from a sanitizer.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  allocations.fetch_add(1, std::memory_order_relaxed);
  return std::malloc(bytes == 0 ? 1 : bytes);
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  allocations.fetch_add(1, std::memory_order_relaxed);
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) == 0) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace poolbench::test {
namespace {

// Starts at once and frees its own frame. The future is ready once its locals are destroyed.
template <class T>
struct Eager : std::future<T> {
  struct promise_type {
    Eager get_return_object() { return {result.get_future()}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept {
      result.set_value(std::move(value));
      return {};
    }
    void return_value(T returned) { value = std::move(returned); }
    void unhandled_exception() { std::terminate(); }

    T value{};
    std::promise<T> result{};
  };
};

// Starts when told to, is freed by its owner, and moves what it awaits through await_transform.
struct Lazy {
  struct promise_type {
    Lazy get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
    auto await_transform(auto awaitable) { return awaitable; }
  };

  std::coroutine_handle<promise_type> frame;
};

enum class Hop { moved, stayed, stopped, rejected };

template <class Pool>
Eager<Hop> hop(Pool& pool, [[maybe_unused]] std::shared_ptr<void> in_frame = {}) {
  // Unlike a thread's id, which the compiler may keep across a suspension, this is read anew.
  const pid_t before = gettid();
  try {
    co_await schedule(pool);
  } catch (const PoolStopped&) {
    co_return Hop::stopped;
  } catch (const TaskRejected&) {
    co_return Hop::rejected;
  }
  co_return gettid() == before ? Hop::stayed : Hop::moved;
}

// Returns how many of the hops ended with PoolStopped.
template <class Pool>
Eager<int> hop_again_and_again(Pool& pool, int hops) {
  int stopped = 0;
  for (int i = 0; i < hops; ++i) {
    try {
      co_await schedule(pool);
    } catch (const PoolStopped&) {
      ++stopped;
    }
  }
  co_return stopped;
}

template <class Pool>
Lazy note_thread(Pool& pool, pid_t& thread) {
  co_await schedule(pool);
  thread = gettid();
}

template <class Pool>
Eager<std::size_t> allocations_of_hops(Pool& pool, int hops) {
  // A queue takes its first blocks on demand.
  for (int i = 0; i < hops; ++i) co_await schedule(pool);
  const std::size_t before = allocations;
  for (int i = 0; i < hops; ++i) co_await schedule(pool);
  co_return allocations - before;
}

template <class Pool>
class Schedule : public testing::Test {};
TYPED_TEST_SUITE(Schedule, AllPools, );

TYPED_TEST(Schedule, ResumesOnAWorkerInAnyCoroutineType) {
  TypeParam pool(1);
  EXPECT_EQ(hop(pool).get(), Hop::moved);
  pid_t thread = 0;
  const Lazy lazy = note_thread(pool, thread);
  lazy.frame.resume();
  pool.wait_idle();
  EXPECT_TRUE(lazy.frame.done());
  EXPECT_EQ(thread, pool.submit(gettid).get());
  lazy.frame.destroy();
}

TYPED_TEST(Schedule, AllocatesNothing) {
  TypeParam pool(1);
  const std::size_t at_first = allocations;
  EXPECT_EQ(allocations_of_hops(pool, 200).get(), 0);
  EXPECT_GT(allocations, at_first) << "the frame itself should have been counted";
}

TYPED_TEST(Schedule, AStoppedPoolThrowsInTheCoroutine) {
  TypeParam pool(1);
  pool.shutdown();
  EXPECT_EQ(hop(pool).get(), Hop::stopped);
}

TYPED_TEST(Schedule, ShutdownFinishesACoroutineThatKeepsHopping) {
  TypeParam pool(2);
  Eager<int> stopped = hop_again_and_again(pool, 50);
  pool.shutdown();
  EXPECT_EQ(stopped.get(), 0);
}

TYPED_TEST(Schedule, ShutdownNowResumesWhatItDropsAndFreesTheFrames) {
  TypeParam pool(1);
  Gate gate;
  pool.post(gate.task());
  ASSERT_TRUE(gate.reached_by(1));
  const auto in_frame = std::make_shared<int>();
  Eager<Hop> once = hop(pool, in_frame);
  // Enough to overflow the stack, if each refusal were nested in the one before.
  Eager<int> stubborn = hop_again_and_again(pool, 30'000);
  std::jthread closer([&] { pool.shutdown_now(); });
  EXPECT_EQ(once.get(), Hop::stopped);
  EXPECT_EQ(stubborn.get(), 30'000);
  gate.open();
  closer.join();
  EXPECT_EQ(in_frame.use_count(), 1);
}

TYPED_TEST(Schedule, EveryCoroutineEndsWhenShutdownNowRacesWithIt) {
  for (int round = 0; round < 50; ++round) {
    TypeParam pool(2);
    const auto in_frame = std::make_shared<int>();
    {
      const std::jthread closer([&] { pool.shutdown_now(); });
      for (int i = 0; i < 50; ++i) hop(pool, in_frame);
    }
    ASSERT_EQ(in_frame.use_count(), 1);
  }
}

template <class Pool>
class ScheduleWhenFull : public testing::Test {};
TYPED_TEST_SUITE(ScheduleWhenFull, BoundedDesigns, );

TYPED_TEST(ScheduleWhenFull, ThePolicyDecides) {
  const auto hop_when_full = [](RejectionPolicy policy, const RejectionHandler& on_rejected = {}) {
    auto pool = one_worker_and<TypeParam>(0, policy, on_rejected);
    Gate gate;
    pool.post(gate.task());
    return hop(pool).get();
  };
  using Task = std::function<void()>;
  EXPECT_EQ(hop_when_full(RejectionPolicy::abort), Hop::rejected);
  EXPECT_EQ(hop_when_full(RejectionPolicy::discard), Hop::stopped);
  EXPECT_EQ(hop_when_full(RejectionPolicy::caller_runs), Hop::stayed);
  EXPECT_EQ(hop_when_full(RejectionPolicy::handler, [](const Task&) {}), Hop::stopped);
  EXPECT_EQ(hop_when_full(RejectionPolicy::handler, [](const Task& task) { task(); }), Hop::stayed);
  EXPECT_EQ(
      hop_when_full(RejectionPolicy::handler, [](const Task& task) { std::thread(task).join(); }),
      Hop::moved);
}

TYPED_TEST(ScheduleWhenFull, ARejectionHandlerMayKeepTheCoroutineForLater) {
  std::vector<std::function<void()>> kept;
  auto pool = one_worker_and<TypeParam>(0, RejectionPolicy::handler,
                                        [&](auto task) { kept.push_back(std::move(task)); });
  Gate gate;
  pool.post(gate.task());
  Eager<Hop> run_later = hop(pool);
  Eager<Hop> dropped_later = hop(pool);
  EXPECT_EQ(run_later.wait_for(0s), std::future_status::timeout);
  kept.front()();
  kept.clear();
  EXPECT_EQ(run_later.get(), Hop::stayed);
  EXPECT_EQ(dropped_later.get(), Hop::stopped);
}

}  // namespace
}  // namespace poolbench::test
