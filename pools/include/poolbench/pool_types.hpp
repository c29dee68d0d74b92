// The types that all five pools have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <stdexcept>

namespace poolbench {

/// The most workers that any pool accepts.
inline constexpr unsigned kMaxWorkers = 4096;

/// A snapshot of a pool. It is exact while nothing is being posted, started or finished.
struct PoolStats {
  unsigned threads = 0;  ///< Workers; manager, monitor and dispatcher threads are left out.
  unsigned busy = 0;
  unsigned idle = 0;
  std::size_t queued = 0;       ///< Accepted and not yet started.
  std::uint64_t completed = 0;  ///< Includes tasks that threw.
  std::uint64_t rejected = 0;   ///< Posts that met a stopped or a full pool.
};

/// Receives what a posted task threw, on the thread that ran the task.
using ExceptionHandler = std::function<void(std::exception_ptr)>;

/// Thrown by `post` and `submit` once the pool has been shut down.
class PoolStopped : public std::runtime_error {
 public:
  PoolStopped() : std::runtime_error("the pool has been shut down") {}
};

/// Thrown by `post` and `submit` when a bounded pool has no room.
class TaskRejected : public std::runtime_error {
 public:
  TaskRejected() : std::runtime_error("the pool is full") {}
};

/// Thrown when a task makes a call that would wait for that same task.
class WouldDeadlock : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace poolbench
