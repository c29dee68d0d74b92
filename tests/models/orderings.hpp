// Every atomic operation of the stealing pool that is stronger than relaxed, with the model that
// fails once it is one step weaker, or the reason why none can.
#pragma once

#include <vector>

#include "tests/models/idle_models.hpp"
#include "tests/models/queue_models.hpp"
#include "tests/models/scheduler_models.hpp"

namespace poolbench::test {

/// The first line of `function` that holds `text`.
struct Site {
  const char* file;
  const char* function;
  const char* text;
};

struct NeededOrdering {
  Site site;
  ModelMaker fails;
};

struct SpareOrdering {
  Site site;
  const char* reason;
};

inline const std::vector<NeededOrdering> kNeededOrderings{
    {{"deque.hpp", "publish", "bottom_.store"}, make<WakeUpModel>},
    {{"deque.hpp", "publish_quietly", "bottom_.store"}, make<DequeModel>},
    {{"deque.hpp", "pop_in_place", "bottom_.store"}, make<DequeModel>},
    {{"deque.hpp", "pop_in_place", "top_.load"}, make<DequeModel>},
    {{"deque.hpp", "steal", "bottom_.load"}, make<DequeModel>},
    {{"deque.hpp", "steal", "compare_exchange"}, make<DequeModel>},
    {{"deque.hpp", "steal", "vacated_"}, make<DequeModel>},
    {{"deque.hpp", "has_items", "bottom_.load"}, make<WakeUpModel>},
    {{"deque.hpp", "find_room", "vacated_"}, make<DequeModel>},
    {{"lane.hpp", "try_lease", "tail_"}, make<WakeUpModel>},
    {{"lane.hpp", "publish_and_release", "tail_"}, make<LaneModel>},
    {{"lane.hpp", "release_unused", "tail_"}, make<LaneModel>},
    {{"lane.hpp", "claim", "tail_.load"}, make<LaneModel>},
    {{"lane.hpp", "claim", "compare_exchange"}, make<ClaimDuringIdleTestModel>},
    {{"lane.hpp", "claim", "directory_.load"}, make<LaneModel>},
    {{"lane.hpp", "claim", "vacated.fetch_add"}, make<LaneModel>},
    {{"lane.hpp", "active", "tail_"}, make<WakeUpModel>},
    {{"lane.hpp", "leased", "tail_"}, make<ClosingModel>},
    {{"lane.hpp", "size", "head_"}, make<ClaimDuringIdleTestModel>},
    {{"lane.hpp", "reclaim_blocks", "vacated"}, make<LaneModel>},
    {{"lane.hpp", "grow_directory", "directory_.store"}, make<LaneModel>},
    {{"entrance.hpp", "lease_any", "compare_exchange"}, make<ClosingModel>},
    {{"entrance.hpp", "first", "first_.load"}, make<ClosingModel>},
    {{"sleep.hpp", "read", "state_"}, make<WakeUpModel>},
    {{"sleep.hpp", "end_search", "state_"}, make<WakeUpModel>},
    {{"sleep.hpp", "park", "depth.store"}, make<ParkDuringIdleTestModel>},
    {{"sleep.hpp", "park", "compare_exchange"}, make<WakeUpModel>},
    {{"sleep.hpp", "wait", "compare_exchange"}, make<IdleModel>},
    {{"sleep.hpp", "wait", "word.load"}, make<IdleModel>},
    {{"sleep.hpp", "close", "state_"}, make<ClosingModel>},
    {{"sleep.hpp", "abandon", "state_"}, make<AbandonModel>},
    {{"sleep.hpp", "parked", "depth.load"}, make<ParkDuringIdleTestModel>},
    {{"sleep.hpp", "signal", "exchange"}, make<IdleModel>},
    {{"scheduler.hpp", "await_idle", "fetch_add"}, make<IdleModel>},
    {{"scheduler.hpp", "idle_awaited", "idle_waiters_"}, make<IdleModel>},
    {{"scheduler.hpp", "await_posters", "waking_"}, make<DestructionModel>},
    {{"scheduler.hpp", "publish_and_wake", "fetch_sub"}, make<DestructionModel>},
    {{"fork_join.hpp", "open", "word_"}, make<ForkJoinModel>},
    {{"fork_join.hpp", "count_down", "fetch_sub"}, make<ForkJoinModel>},
    {{"task_limit.hpp", "try_take", "taken_.load"}, make<LimitModel>},
    {{"task_limit.hpp", "take", "waiters_.fetch_add"}, make<LimitModel>},
    {{"task_limit.hpp", "give_back", "taken_"}, make<LimitModel>},
    {{"task_limit.hpp", "give_back", "waiters_"}, make<LimitModel>},
};

/// These keep the written proof simple, and cost nothing on x86.
inline const std::vector<SpareOrdering> kSpareOrderings{
    {{"deque.hpp", "steal", "top_.load"},
     "A stale top fails the exchange. Chase and Lev's proof needs this load before the next, but "
     "Relacy never reorders a thread's own loads."},
    {{"deque.hpp", "has_items", "top_.load"}, "A stale top only makes the deque look fuller."},
    {{"deque.hpp", "win_last", "compare_exchange"},
     "It decides the last item by being atomic, and the owner wrote that slot itself."},
    {{"deque.hpp", "win_last", "bottom_.store"},
     "It restores an empty deque, so no thief reads a slot because of it."},
    {{"sleep.hpp", "wake_one", "compare_exchange"},
     "The signal that follows orders the woken worker after it."},
    {{"sleep.hpp", "begin_search", "state_"},
     "A poster that misses a new searcher only wakes a worker for nothing."},
    {{"sleep.hpp", "try_stand_by", "state_"},
     "The standby bit decides who naps, and never who is woken."},
    {{"sleep.hpp", "end_standby", "state_"},
     "The standby bit decides who naps, and never who is woken."},
    {{"task_limit.hpp", "try_take", "compare_exchange"},
     "Whoever misses a place being taken fails its own exchange."},
    {{"task_limit.hpp", "take_regardless", "taken_"},
     "Whoever misses a place being taken fails its own exchange."},
};

}  // namespace poolbench::test
