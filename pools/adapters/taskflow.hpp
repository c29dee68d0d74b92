#pragma once

#include <cstddef>
#include <functional>
#include <taskflow/taskflow.hpp>
// It needs the header above.
#include <taskflow/algorithm/for_each.hpp>
#include <utility>

namespace poolbench::detail {

class TaskflowAdapter {
 public:
  explicit TaskflowAdapter(unsigned workers) : executor_(workers) {}

  // On a worker this uses that worker's own queue.
  template <class F>
  void post(F&& task) {
    executor_.silent_async(std::forward<F>(task));
  }

  template <class F>
  auto submit(F&& task) {
    return executor_.async(std::forward<F>(task));
  }

  template <class First, class Second>
  void join(const First& first, const Second& second) {
    tf::TaskGroup group = executor_.task_group();
    group.silent_async([&second] { second(); });
    first();
    group.corun();
  }

  // The graph is built once, so every call must be for the same loop. An outside thread cannot
  // work for an executor, so this one sleeps while all N workers do.
  template <class Body>
  void loop(std::size_t count, const Body& body) {
    if (loop_.empty()) loop_.for_each_index(std::size_t{0}, count, std::size_t{1}, body);
    executor_.run(loop_).wait();
  }

 private:
  tf::Taskflow loop_;
  tf::Executor executor_;
};

}  // namespace poolbench::detail
