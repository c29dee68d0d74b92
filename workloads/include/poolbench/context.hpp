// Lets a plugged-in workload be a request of many tasks. See docs/plugging-in.md.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace poolbench {

class Context;

namespace detail {
class RunningTask;
using ContextTask = std::function<bool(poolbench::Context&)>;
}  // namespace detail

/// What a running task can add to its request. It is valid until that task returns, and only on
/// its thread. The request ends when everything that was added has ended.
///
/// A task is any callable. It may take a `Context&` of its own, and may return false to mark the
/// trial as wrong.
class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Posts `task` to the pool, as a child of this one.
  template <class Task>
  void spawn(Task task) {
    add_child(erase(std::move(task)));
  }

  /// Runs `task` once this one, its children and whatever they added have ended, on the worker that
  /// ended last. No worker waits for that. A task has one continuation at most.
  template <class Task>
  void then(Task task) {
    set_continuation(erase(std::move(task)));
  }

 private:
  friend class detail::RunningTask;

  Context() = default;
  ~Context() = default;

  void add_child(detail::ContextTask task);
  void set_continuation(detail::ContextTask task);

  template <class Task, class... Arguments>
  static bool succeeds(Task& task, Arguments&... arguments) {
    if constexpr (std::is_void_v<std::invoke_result_t<Task&, Arguments&...>>) {
      task(arguments...);
      return true;
    } else {
      return task(arguments...);
    }
  }

  template <class Task>
  static bool call(Task& task, [[maybe_unused]] Context& context) {
    if constexpr (std::is_invocable_v<Task&, Context&>) {
      return succeeds(task, context);
    } else {
      static_assert(std::is_invocable_v<Task&>, "a task takes a poolbench::Context& or nothing");
      return succeeds(task);
    }
  }

  template <class Task>
  static detail::ContextTask erase(Task task) {
    if constexpr (std::is_copy_constructible_v<Task>) {
      return [held = std::move(task)](Context& context) mutable { return call(held, context); };
    } else {
      return [held = std::make_shared<Task>(std::move(task))](Context& context) {
        return call(*held, context);
      };
    }
  }
};

}  // namespace poolbench
