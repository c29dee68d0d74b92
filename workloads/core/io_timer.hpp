#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include <poolbench/detail/executor.hpp>

#include "base/clocks.hpp"

namespace poolbench::detail {

/// Stands in for an event loop: a thread of its own that posts each job when its I/O would be done.
class IoTimer {
 public:
  IoTimer();
  IoTimer(const IoTimer&) = delete;
  IoTimer& operator=(const IoTimer&) = delete;
  ~IoTimer();

  /// The job must have been issued.
  void post_at(Clock::time_point due, Job job);

  void open();
  /// For a cancelled phase, whose jobs only count themselves. Runs those that it holds, and until
  /// open() any that it is given. Once this returns, the thread is outside the pool.
  void close();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Clock::time_point, Job> waiting_;
  bool closed_ = false;
  bool posting_ = false;
  bool ending_ = false;
  std::thread thread_;
};

}  // namespace poolbench::detail
