#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <latch>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <poolbench/elastic_pool.hpp>
#include <poolbench/manager_pool.hpp>
#include <poolbench/mutex_pool.hpp>
#include <poolbench/polling_pool.hpp>
#include <poolbench/stealing_pool.hpp>

#include "harness/check/thread_limit.hpp"

namespace poolbench::test {

using namespace std::chrono_literals;
using detail::check::ThreadLimit;

using AllPools = testing::Types<MutexPool, ElasticPool, ManagerPool, PollingPool, StealingPool>;

/// Waits for a state that no latch announces, such as a pool's size. False after 20 seconds.
inline bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  return true;
}

/// Holds tasks until it is opened or destroyed. Declared after the pool, it lets a test that fails
/// early end instead of hanging.
class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  /// A task that waits here.
  [[nodiscard]] std::function<void()> task() const {
    return [state = state_] {
      ++state->arrived;
      state->opened.wait();
    };
  }

  [[nodiscard]] unsigned arrived() const { return state_->arrived; }
  [[nodiscard]] bool reached_by(unsigned tasks) const {
    return eventually([&] { return arrived() >= tasks; });
  }

  void open() {
    if (!std::exchange(is_open_, true)) state_->opened.count_down();
  }

 private:
  struct State {
    std::atomic<unsigned> arrived{0};
    std::latch opened{1};
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
  bool is_open_ = false;
};

/// A capture that calls `action` when its last copy is destroyed.
inline std::shared_ptr<void> on_destruction(std::function<void()> action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

/// The names of this process's threads that begin with `prefix`.
inline std::vector<std::string> threads_named(const std::string& prefix) {
  std::vector<std::string> names;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::getline(std::ifstream(thread.path() / "comm"), name);
    if (name.starts_with(prefix)) names.push_back(name);
  }
  return names;
}

/// Returns once another thread's shutdown has begun.
template <class Pool>
bool refuses_work_soon(Pool& pool) {
  return eventually([&] { return !pool.try_post([] {}); });
}

}  // namespace poolbench::test
