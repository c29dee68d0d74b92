#include "harness/explain/task_history.hpp"

#include <algorithm>

#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {
namespace {

TaskHistory::Use use_between(const Event& from, const Event& to) {
  // The clocks are read one after the other, so they may disagree by this much.
  constexpr std::chrono::microseconds kJitter(5);
  constexpr std::chrono::microseconds kWakeUp(50);
  const TaskHistory::Time length = to.time - from.time;
  const TaskHistory::Time off_cpu = length - std::clamp(to.ran - from.ran, {}, length);
  TaskHistory::Use use{.preempted = std::clamp(to.runnable - from.runnable, {}, off_cpu)};
  if (off_cpu - use.preempted > kJitter) use.blocked = off_cpu - use.preempted;
  use.running = length - use.blocked - use.preempted;
  use.waking = std::min<TaskHistory::Time>(use.preempted, kWakeUp * (to.turns - from.turns));
  return use;
}

}  // namespace

TaskHistory::TaskHistory(std::vector<std::vector<Event>> threads, Clock::time_point start,
                         Clock::time_point end)
    : threads_(std::move(threads)), start_(start), doing_(threads_.size()) {
  for (std::vector<Event>& events : threads_) {
    std::erase_if(events, [&](const Event& each) { return each.time >= end; });
    for (const Event& each : events) {
      if (each.kind == Event::Kind::arrival) requests_[each.id].due = each.due - start_;
    }
  }
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) follow_thread(thread);
  for (const auto& [id, task] : tasks_) {
    const auto request = requests_.find(arrival_of(id));
    if (request != requests_.end()) request->second.tasks.push_back(&task);
  }
}

TaskHistory::Use TaskHistory::use(Spot spot) const {
  return use_between(event(spot), event(spot.next()));
}

TaskHistory::Use TaskHistory::use_before(Spot spot) const {
  if (spot.index > 0) return use(spot.previous());
  const Event& first = event(spot);
  return use_between({.time = first.time - first.ran - first.runnable}, first);
}

void TaskHistory::follow_thread(std::size_t thread) {
  std::vector<Doing> stack(1);
  for (Spot spot{thread, 0}; spot.index < threads_[thread].size(); spot = spot.next()) {
    follow_event(spot, stack);
    doing_[thread].push_back(stack.back());
    if (stack.back().task == nullptr || spot.index + 1 == threads_[thread].size()) continue;
    Task& task = tasks_.at(stack.back().task->id);
    const Use more = use(spot);
    task.use = {task.use.running + more.running, task.use.blocked + more.blocked,
                task.use.preempted + more.preempted};
    if (event(spot).kind == Event::Kind::lock) task.lock_wait += more.blocked;
  }
}

void TaskHistory::follow_event(Spot spot, std::vector<Doing>& stack) {
  using enum Event::Kind;
  const Event::Kind kind = event(spot).kind;
  const std::uint64_t id = event(spot).id;
  if (const auto request = requests_.find(id); kind == finish && request != requests_.end()) {
    std::optional<Spot>& latest = request->second.finish;
    if (!latest || time(*latest) < time(spot)) latest = spot;
  }
  if (kind == arrival || kind == step || kind == lock || kind == finish) return;

  Task& task = tasks_.try_emplace(id, Task{id}).first->second;
  if (kind == park) {
    task.park = spot;
  } else if (kind == post) {
    task.post = spot;
    stack.push_back({stack.back().task, true});
  } else if (kind == start) {
    task.start = spot;
    task.on_worker = stack.size() == 1;
    stack.push_back({&task, false});
  } else {
    (kind == posted ? task.posted : task.end) = spot;
    if (stack.size() > 1) stack.pop_back();
  }
}

}  // namespace poolbench::detail
