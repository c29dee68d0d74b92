#pragma once

#include <vector>

#include "harness/explain/task_history.hpp"
#include "harness/model/explanation.hpp"
#include "harness/trial/samples.hpp"

namespace poolbench::detail {

/// For each moment, why a task that was posted would not be running.
class PoolState {
 public:
  /// `workers` is 0 for a pool without a size.
  PoolState(const TaskHistory& history, const Recording& recording, unsigned workers,
            unsigned cores);

  /// The time in pieces that are `queued`, `waking`, or `preempted` where tasks had every CPU.
  [[nodiscard]] std::vector<PathPiece> between(TaskHistory::Time from, TaskHistory::Time to) const;
  /// Whether the pool had fewer threads than its size.
  [[nodiscard]] bool below_size(TaskHistory::Time time) const {
    return threads_at(time) < workers_;
  }
  /// At most the pool's size.
  [[nodiscard]] unsigned threads_at(TaskHistory::Time time) const;

 private:
  unsigned workers_;
  std::vector<std::pair<TaskHistory::Time, unsigned>> threads_;
  std::vector<std::pair<TaskHistory::Time, Cause>> changes_;
};

}  // namespace poolbench::detail
