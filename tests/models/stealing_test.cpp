// The real deque, lanes and sleep protocol under Relacy, at tiny capacities. Each model must pass
// as it is, and fail once an ordering that it needs is weakened.
#include <gtest/gtest.h>

#include <array>
#include <sstream>

#include <poolbench/detail/stealing/deque.hpp>
#include <poolbench/detail/stealing/entrance.hpp>
#include <poolbench/detail/stealing/sleep.hpp>

#include "tests/models/relacy_sync.hpp"

namespace poolbench::test {
namespace {

using ModelSlot = RelacySync::Slot<int>;
using ModelDeque = detail::stealing::Deque<int, 2, RelacySync>;
using ModelEntrance = detail::stealing::Entrance<int, 2, RelacySync>;

template <std::size_t kItems>
struct Tally {
  void take(ModelSlot& slot) { ++times.at(slot.item(RL_INFO)); }
  void require_each_once() const {
    for (const int count : times) RL_ASSERT(count == 1);
  }

  std::array<int, kItems> times{};
};

// An owner wraps round a deque of two while two thieves steal.
struct DequeModel : rl::test_suite<DequeModel, 3> {
  static constexpr int kItems = 6;

  void thread(unsigned index) {
    ModelSlot out;
    if (index > 0) {
      for (int attempt = 0; attempt < 2; ++attempt) {
        if (deque.steal(out)) tally.take(out);
      }
      return;
    }
    for (int item = 0; item < kItems; ++item) {
      if (deque.has_room()) {
        deque.free_slot().put(item);
        item % 2 == 0 ? deque.publish_quietly() : deque.publish();
      } else {
        ++tally.times.at(item);
      }
      if (item % 3 == 1 && deque.pop(out)) tally.take(out);
    }
    while (!deque.surely_empty() && deque.pop(out)) tally.take(out);
  }

  void after() const { tally.require_each_once(); }

  ModelDeque deque;
  Tally<kItems> tally;
};

// Two producers share or add lanes, whose blocks are reused and whose directories grow, while two
// consumers claim.
struct EntranceModel : rl::test_suite<EntranceModel, 4> {
  static constexpr int kEach = 5;

  void thread(unsigned index) {
    if (index >= 2) {
      for (int attempt = 0; attempt < 5; ++attempt) claim(index - 1);
      return;
    }
    ModelEntrance::Node* lane = nullptr;
    for (int i = 0; i < kEach; ++i) {
      if (lane == nullptr || !lane->try_lease()) lane = &entrance.lease_any();
      lane->free_slot().put(static_cast<int>(index) * kEach + i);
      lane->publish_and_release();
    }
  }

  bool claim(std::uint64_t most) {
    std::array<ModelSlot, 2> out;
    ModelEntrance::Node* cursor = nullptr;
    const auto count =
        entrance.claim(cursor, most, [&](auto i, auto) -> ModelSlot& { return out.at(i); });
    for (std::uint64_t i = 0; i < count; ++i) tally.take(out.at(i));
    return count > 0;
  }

  void after() {
    while (claim(2)) {
    }
    tally.require_each_once();
  }

  ModelEntrance entrance;
  Tally<std::size_t{2} * kEach> tally;
};

// Two workers, and tasks that block until both run at once. Any lost wake-up is a deadlock. The
// steps around the real parts are those of Scheduler::put, Scheduler::claim and StealingPool::work.
struct SleepModel : rl::test_suite<SleepModel, 3> {
  enum Kind { kPlain, kMeets, kPostsAndMeets };

  void thread(unsigned index) { index < 2 ? work(index) : produce(); }

  void produce() {
    // Plain tasks first, so that the pair arrives while workers are on their way to park.
    for (unsigned plain = rl::rand(3); plain > 0; --plain) post(kPlain);
    if (rl::rand(2) == 0) {
      post(kPostsAndMeets);
    } else {
      post(kMeets);
      post(kMeets);
    }
    await_meeting();
    while (!sleep.idle([&] { return has_work(); })) rl::yield(1, RL_INFO);
    RL_ASSERT(running == 0 && finished == posted);
    ending = true;
    sleep.wake_all();
  }

  void post(Kind kind) {
    ++posted;
    if (lane == nullptr || !lane->try_lease()) lane = &entrance.lease_any();
    const auto state = sleep.read();
    lane->free_slot().put(kind);
    lane->publish_and_release();
    if (state.needs_wake()) sleep.wake_one();
  }

  void work(unsigned me) {
    const auto any_work = [&] { return has_work(); };
    ModelSlot task;
    for (sleep.wait(me); !ending; sleep.park(me, any_work), sleep.wait(me)) {
      while (find(me, task)) {
        sleep.end_search(any_work);
        do {
          run(me, task.item(RL_INFO));
        } while (deques.at(me).pop(task) || (rl::rand(2) == 0 && find(me, task)));
        sleep.begin_search();
      }
      rl::yield(1, RL_INFO);
    }
  }

  bool find(unsigned me, ModelSlot& task) {
    ModelDeque& own = deques.at(me);
    ModelEntrance::Node* cursor = nullptr;
    const auto count =
        entrance.claim(cursor, own.has_room() ? 1 + rl::rand(2) : 1,
                       [&](auto i, auto) -> ModelSlot& { return i == 0 ? task : own.free_slot(); });
    if (count > 1) {
      own.publish();
      sleep.notify();
    }
    return count > 0 || deques.at(1 - me).steal(task);
  }

  void run(unsigned me, int kind) {
    ++running;
    if (kind == kPostsAndMeets) {
      ++posted;
      while (!deques.at(me).has_room()) rl::yield(1, RL_INFO);
      deques.at(me).free_slot().put(kMeets);
      deques.at(me).publish();
      sleep.notify();
    }
    if (kind != kPlain) {
      ++met;
      meeting.notify_all(RL_INFO);
      await_meeting();
    }
    --running;
    ++finished;
  }

  void await_meeting() {
    meeting_mutex.lock(RL_INFO);
    if (met == 2) meeting.notify_all(RL_INFO);
    while (met < 2) meeting.wait(meeting_mutex, RL_INFO);
    meeting_mutex.unlock(RL_INFO);
  }

  [[nodiscard]] bool has_work() const {
    return entrance.active() || deques[0].has_items() || deques[1].has_items();
  }

  RelacySync::Kernel kernel;
  detail::stealing::Sleep<RelacySync> sleep{2};
  ModelEntrance entrance;
  ModelEntrance::Node* lane = nullptr;
  std::array<ModelDeque, 2> deques;
  rl::mutex meeting_mutex;
  rl::condition_variable meeting;
  // Relacy's threads are fibers, so these are exact and order nothing.
  int met = 0;
  int running = 0;
  int posted = 0;
  int finished = 0;
  bool ending = false;
};

// Relacy's random scheduler is seeded by the iteration's number, so every run is the same.
template <class Model>
std::string explore(rl::iteration_t iterations, Weakening weaker = {}) {
  weakening = weaker;
  rl::ostringstream log;
  rl::test_params params;
  params.iteration_count = iterations;
  params.execution_depth_limit = 20'000;
  params.output_stream = &log;
  params.progress_stream = &log;
  return rl::simulate<Model>(params) ? "" : rl::test_result_str(params.test_result);
}

constexpr rl::iteration_t kIterations = 100'000;

TEST(Models, TheDequeGivesEachItemOnce) { EXPECT_EQ(explore<DequeModel>(kIterations), ""); }
TEST(Models, LanesGiveEachItemOnce) { EXPECT_EQ(explore<EntranceModel>(kIterations), ""); }
TEST(Models, NoWakeUpIsLost) { EXPECT_EQ(explore<SleepModel>(kIterations), ""); }

// A stale directory is a null pointer, which crashes before Relacy can object.
bool broke(int status) {
  return testing::ExitedWithCode(1)(status) || testing::KilledBySignal(SIGSEGV)(status);
}

template <class Model>
void expect_each_to_break(std::initializer_list<Weakening> weakenings) {
  for (const Weakening& weaker : weakenings) {
    // A model that fails is abandoned half-way, so it gets a process of its own.
    EXPECT_EXIT(_exit(explore<Model>(10 * kIterations, weaker).empty() ? 0 : 1), broke, "")
        << weaker.function << " " << weaker.operation;
  }
}

TEST(WeakenedModelsDeathTest, TheDequeBreaks) {
  expect_each_to_break<DequeModel>({{"::pop_in_place(", "store", rl::mo_release},
                                    {"::pop_in_place(", "load", rl::mo_acquire},
                                    {"::steal(", "load", rl::mo_acquire},
                                    {"::publish_quietly(", "store"},
                                    {"::find_room(", "load"}});
}

TEST(WeakenedModelsDeathTest, LanesBreak) {
  expect_each_to_break<EntranceModel>({{"::publish_and_release(", "store"},
                                       {"::claim(", "load"},
                                       {"::claim(", "rmw"},
                                       {"::reclaim_blocks(", "load"}});
}

TEST(WeakenedModelsDeathTest, AWakeUpIsLost) {
  expect_each_to_break<SleepModel>({{"::try_lease(", "rmw", rl::mo_acq_rel},
                                    {"::active(", "load", rl::mo_acquire},
                                    {"::publish(", "store", rl::mo_release},
                                    {"::has_items(", "load", rl::mo_acquire},
                                    {"::read(", "load", rl::mo_acquire},
                                    {"::park(", "rmw", rl::mo_acq_rel}});
}

}  // namespace
}  // namespace poolbench::test
