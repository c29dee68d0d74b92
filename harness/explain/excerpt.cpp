#include "harness/explain/excerpt.hpp"

#include <algorithm>

#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {
namespace {

// Keeps those of `items` that are nearest to any of the slowest requests.
template <class Item, class Distance>
void keep_nearest(std::vector<Item>& items, std::size_t most, Distance distance) {
  if (items.size() <= most) return;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(most), {}, distance);
  items.resize(most);
}

TaskHistory::Time distance_from(const std::vector<CriticalPath>& paths, const Excerpt::Span& span) {
  TaskHistory::Time least = TaskHistory::Time::max();
  for (const CriticalPath& path : paths) {
    least = std::min(least, std::max({path.due() - span.to, span.from - path.finished(), {}}));
  }
  return least;
}

// Reads the backlog of all tasks at the times at which one that is shown changes it.
void add_backlog(const TaskHistory& history, Excerpt& excerpt) {
  // A task that never started was shed, or cancelled at the end.
  std::vector<TaskHistory::Time> posts;
  std::vector<TaskHistory::Time> starts;
  for (const auto& [id, task] : history.tasks()) {
    if (!task.post || !task.start) continue;
    posts.push_back(history.time(*task.post));
    starts.push_back(history.time(*task.start));
  }
  std::ranges::sort(posts);
  std::ranges::sort(starts);
  const auto read = [&](TaskHistory::Time time) {
    excerpt.backlog.emplace_back(time,
                                 (std::ranges::upper_bound(posts, time) - posts.begin()) -
                                     (std::ranges::upper_bound(starts, time) - starts.begin()));
  };
  for (const Excerpt::Task& task : excerpt.tasks) {
    if (task.post) read(task.post->from);
    read(task.run.from);
  }
  std::ranges::sort(excerpt.backlog);
}

}  // namespace

Excerpt make_excerpt(const TaskHistory& history, const Recording& recording,
                     const std::vector<CriticalPath>& slowest) {
  const auto span = [&](TaskHistory::Spot from, TaskHistory::Spot to) {
    return Excerpt::Span{from.thread, history.time(from), history.time(to)};
  };
  Excerpt excerpt{.slowest = slowest};
  for (const auto& [id, task] : history.tasks()) {
    if (!task.start || !task.end) continue;
    excerpt.tasks.push_back(
        {id,
         task.post && task.posted ? std::optional(span(*task.post, *task.posted)) : std::nullopt,
         span(*task.start, *task.end), task.on_worker, task.use.running, task.use.blocked,
         task.use.preempted});
  }
  const std::size_t all = excerpt.tasks.size();
  keep_nearest(excerpt.tasks, kMostTasksShown, [&](const Excerpt::Task& task) {
    const bool is_own =
        std::ranges::count(slowest, arrival_of(task.id), &CriticalPath::request) > 0;
    return std::tuple(!is_own, distance_from(slowest, task.run), -task.run.from);
  });
  excerpt.tasks_left_out = all - excerpt.tasks.size();
  std::ranges::sort(excerpt.tasks, {}, [](const Excerpt::Task& task) { return task.run.from; });
  add_backlog(history, excerpt);

  const Testimony testimony = recording.testimony.value_or(Testimony());
  for (const Stall& stall : testimony.stalls) {
    excerpt.stalls.push_back(
        {static_cast<std::size_t>(stall.cpu), stall.from + stall.own, stall.to});
  }
  keep_nearest(excerpt.stalls, kMostTasksShown / 10,
               [&](const Excerpt::Span& stall) { return distance_from(slowest, stall); });
  return excerpt;
}

}  // namespace poolbench::detail
