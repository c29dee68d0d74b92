#include "workloads/core/port.hpp"

#include <poolbench/pool_types.hpp>

namespace poolbench::detail {
namespace {

Mark mark_of(std::uint64_t first, std::uint64_t count) {
  Mark mark;
  for (std::uint64_t id = first; id < first + count; ++id) mark.add(id);
  return mark;
}

}  // namespace

void Workload::arrive(Port& port, std::uint64_t first, std::uint64_t count) {
  port.post(first, count);
}

inline void Port::run(std::uint64_t id) {
  const bool timed = arrival_of(id) < stamps_.size();
  if (timed && place_of(id) == 0) {
    stamps_[id].started.store(Clock::now(), std::memory_order_relaxed);
  }
  const Outcome outcome = workload_.run(*this, id);
  if (timed && outcome == Outcome::finished) finish(arrival_of(id));
  if (outcome == Outcome::wrong) [[unlikely]] {
    fail("a task computed a wrong answer");
  }
}

void Job::operator()() const noexcept {
  // Copied, because a pool may reuse this job's storage for a task that the body posts.
  const auto [target, task] = *this;
  try {
    if (!target->cancelled_.load(std::memory_order_relaxed)) target->run(task);
  } catch (const std::exception& error) {
    target->fail(std::string("a task failed: ") + error.what());
  }
  target->ledger_.complete(mark_of(task, 1));
}

void Port::post(std::uint64_t first, std::uint64_t count, std::size_t capture_bytes) {
  ledger_.issue(mark_of(first, count));
  if (const std::uint64_t refused = pool_.post({this, first}, count, capture_bytes)) {
    rejected_ += refused;
  }
}

template <class Send>
void Port::send_one(std::uint64_t id, Send send) {
  ledger_.issue(mark_of(id, 1));
  try {
    send(Job{this, id});
  } catch (const TaskRejected&) {
    ++rejected_;
  }
}

void Port::spawn(std::uint64_t id) {
  send_one(id, [this](Job job) { pool_.spawn(job); });
}

void Port::post_urgent(std::uint64_t id) {
  send_one(id, [this](Job job) { pool_.post_urgent(job); });
}

std::optional<std::future<std::uint64_t>> Port::submit(std::uint64_t id) {
  std::optional<std::future<std::uint64_t>> future;
  send_one(id, [&](Job job) { future = pool_.submit(job); });
  return future;
}

std::uint64_t Port::solve(const ForkJoinProblem& problem, std::uint64_t forks) {
  const std::uint64_t answer = pool_.solve(problem);
  ledger_.credit(forks);
  return answer;
}

void Port::finish(std::uint64_t arrival) {
  if (arrival >= stamps_.size()) return;
  const Clock::time_point now = Clock::now();
  auto& finished = stamps_[arrival].finished;
  Clock::time_point known = finished.load(std::memory_order_relaxed);
  while (known < now && !finished.compare_exchange_weak(known, now, std::memory_order_relaxed)) {
  }
}

void Port::fail(const std::string& reason) {
  const std::lock_guard lock(failure_mutex_);
  if (failure_.empty()) failure_ = reason;
}

std::string Port::failure() {
  const std::lock_guard lock(failure_mutex_);
  return failure_;
}

}  // namespace poolbench::detail
