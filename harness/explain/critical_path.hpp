#pragma once

#include <map>
#include <vector>

#include "harness/explain/pool_state.hpp"
#include "harness/explain/task_history.hpp"

namespace poolbench::detail {

/// Follows a request back from its end: through the task that ended it, that task's wait, the task
/// that posted it, and so on to the time at which the request was due.
class PathFinder {
 public:
  PathFinder(const TaskHistory& history, const PoolState& pool, const std::vector<Stall>& stalls);

  /// The request must have finished, and later than it was due.
  [[nodiscard]] CriticalPath path_of(std::uint64_t number) const;

 private:
  using Time = TaskHistory::Time;
  using Spot = TaskHistory::Spot;
  using Pieces = std::vector<PathPiece>;

  enum class Role { worker, poster, generator };

  /// From this time on, the host holds up so many of the tasks that are under way.
  struct HeldUp {
    Time time;
    int tasks;
  };

  void count_held_up();
  void add_queued(Pieces& pieces, const PathPiece& wait) const;
  void add_thread(Pieces& pieces, Spot last, Time from, Time to, Role role) const;
  void add_wait(Pieces& pieces, const TaskHistory::Task& task, Time from) const;
  void add_beside_stalls(Pieces& pieces, PathPiece piece, Time lasting_until) const;
  [[nodiscard]] Pieces segment(Spot spot, Role role) const;

  const TaskHistory& history_;
  const PoolState& pool_;
  // Each in order, and without overlaps.
  Pieces stalls_;
  std::map<int, Pieces> freezes_by_cpu_;
  std::vector<HeldUp> held_up_{{Time::min(), 0}};
};

}  // namespace poolbench::detail
