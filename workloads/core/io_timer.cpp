#include "workloads/core/io_timer.hpp"

#include <pthread.h>

#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {

IoTimer::IoTimer() : thread_([this] { serve(); }) {}

IoTimer::~IoTimer() {
  std::unique_lock lock(mutex_);
  ending_ = true;
  lock.unlock();
  changed_.notify_all();
  thread_.join();
}

void IoTimer::post_at(Clock::time_point due, Job job) {
  std::unique_lock lock(mutex_);
  if (closed_) return job();
  const auto place = waiting_.emplace(due, job);
  const bool is_next = place == waiting_.begin();
  lock.unlock();
  if (is_next) changed_.notify_all();
}

void IoTimer::open() {
  const std::lock_guard lock(mutex_);
  closed_ = false;
}

void IoTimer::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  for (const auto& [due, job] : waiting_) job();
  waiting_.clear();
  changed_.wait(lock, [this] { return !posting_; });
}

void IoTimer::serve() {
  pthread_setname_np(pthread_self(), "io-timer");
  std::unique_lock lock(mutex_);
  while (!ending_) {
    if (waiting_.empty()) {
      changed_.wait(lock);
    } else if (const Clock::time_point due = waiting_.begin()->first; Clock::now() < due) {
      changed_.wait_until(lock, due);
    } else {
      const Job job = waiting_.extract(waiting_.begin()).mapped();
      posting_ = true;
      lock.unlock();
      job.pool->post_issued(job.id);
      lock.lock();
      posting_ = false;
      if (closed_) changed_.notify_all();
    }
  }
}

}  // namespace poolbench::detail
