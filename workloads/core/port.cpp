#include "workloads/core/port.hpp"

#include <poolbench/pool_types.hpp>

namespace poolbench::detail {
namespace {

Mark mark_of(std::uint64_t id) { return {1, id * (id + 1)}; }

// The sum of the marks of consecutive ids, in closed form.
Mark mark_of(std::uint64_t first, std::uint64_t count) {
  return {count, count * first * (first + count) + (count - 1) * count * (count + 1) / 3};
}

}  // namespace

void Workload::arrive(Port& port, std::uint64_t first, std::uint64_t count) {
  port.post(first, count);
}

[[gnu::noinline]] Outcome Port::run_timed(std::uint64_t id) {
  const bool timed = arrival_of(id) < stamps_.size();
  if (timed && place_of(id) == 0) {
    stamps_[id].started.store(Clock::now(), std::memory_order_relaxed);
  }
  const Outcome outcome = workload_.run(*this, id);
  if (outcome == Outcome::finished) finish(arrival_of(id));
  return outcome;
}

[[gnu::noinline, gnu::cold]] void Port::fail_task(const char* cause) {
  fail(std::string("a task failed: ") + cause);
}

// Every task of every pool pays for this function, so whatever is rare is out of line.
void Job::operator()() const noexcept {
  // Copied, because a pool may reuse this job's storage for a task that the body posts.
  const auto [target, task] = *this;
  try {
    const Port::Mode mode = target->mode_.load(std::memory_order_relaxed);
    Outcome outcome = Outcome::finished;
    if (mode == Port::Mode::untimed) [[likely]] {
      outcome = target->workload_.run(*target, task);
    } else if (mode == Port::Mode::timed) {
      outcome = target->run_timed(task);
    }
    if (outcome == Outcome::wrong) target->fail_task("it computed a wrong answer");
  } catch (const std::exception& error) {
    target->fail_task(error.what());
  }
  target->ledger_.complete(mark_of(task));
}

void Port::post(std::uint64_t first, std::uint64_t count, std::size_t capture_bytes) {
  ledger_.issue(mark_of(first, count));
  if (const std::uint64_t refused = pool_.post({this, first}, count, capture_bytes)) {
    rejected_ += refused;
  }
}

template <class Send>
void Port::send_one(std::uint64_t id, Send send) {
  ledger_.issue(mark_of(id));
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
