#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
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

#include <poolbench/adaptive_pool.hpp>
#include <poolbench/elastic_pool.hpp>
#include <poolbench/manager_pool.hpp>
#include <poolbench/mutex_pool.hpp>
#include <poolbench/polling_pool.hpp>
#include <poolbench/stealing_pool.hpp>

#include "harness/check/thread_limit.hpp"

namespace poolbench::test {

using namespace std::chrono_literals;
using detail::check::ThreadLimit;

using AllPools =
    testing::Types<MutexPool, ElasticPool, ManagerPool, PollingPool, StealingPool, AdaptivePool>;

#if defined(__has_feature)
#define POOLBENCH_HAS_FEATURE(name) __has_feature(name)
#else
#define POOLBENCH_HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_THREAD__) || POOLBENCH_HAS_FEATURE(thread_sanitizer)
inline constexpr bool kThreadSanitizer = true;
#else
inline constexpr bool kThreadSanitizer = false;
#endif
#if defined(__SANITIZE_ADDRESS__) || POOLBENCH_HAS_FEATURE(address_sanitizer)
inline constexpr bool kSanitizer = true;
#else
inline constexpr bool kSanitizer = kThreadSanitizer;
#endif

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

inline std::string this_thread_name() {
  std::array<char, 16> text{};
  pthread_getname_np(pthread_self(), text.data(), text.size());
  return text.data();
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

/// A pool of fixed size whose threads have these options.
template <class Pool>
Pool with_threads(unsigned workers, const ThreadOptions& thread) {
  if constexpr (std::is_same_v<Pool, ElasticPool>) {
    return Pool({.core = workers, .thread = thread});
  } else if constexpr (std::is_same_v<Pool, ManagerPool> || std::is_same_v<Pool, PollingPool> ||
                       std::is_same_v<Pool, AdaptivePool>) {
    return Pool({.min = workers, .max = workers, .thread = thread});
  } else {
    return Pool({.workers = workers, .thread = thread});
  }
}

/// Calls `action` on `workers` workers at once, and so never returns if the pool has fewer.
template <class Pool>
void on_each_worker(Pool& pool, unsigned workers, const std::function<void()>& action = [] {}) {
  std::latch all(workers);
  for (unsigned i = 0; i < workers; ++i) {
    pool.post([&] {
      all.arrive_and_wait();
      action();
    });
  }
  pool.wait_idle();
}

inline bool other_threads_sleep() {
  int awake = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    awake += status.find(") S ") == std::string::npos ? 1 : 0;
  }
  return awake <= 1;
}

/// A leak checker loses track of threads in a forked child, and reports what is on their stacks.
/// Static objects that are made after the first call are still destroyed.
inline void skip_leak_check_at_exit() {
  [[maybe_unused]] static const int once = on_exit([](int code, void*) { _exit(code); }, nullptr);
}

/// Runs `body` in a forked child, which then exits as if `main` had returned. Gives the child's
/// wait status: 0, unless an expectation failed there, or it crashed or hung.
inline int status_of_child(const std::function<void()>& body) {
  if (kSanitizer) eventually(other_threads_sleep);  // Or one may hold a lock of the sanitizer.
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    if (kSanitizer && !kThreadSanitizer) skip_leak_check_at_exit();
    body();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// Holds on to the exception while reading it: ThreadSanitizer cannot see libstdc++ count its
/// owners.
inline bool is_broken(std::future<void>& future) {
  const std::shared_future<void> kept = future.share();
  try {
    kept.get();
  } catch (const std::future_error& error) {
    return error.code() == std::future_errc::broken_promise;
  }
  return false;
}

/// Returns once another thread's shutdown has begun.
template <class Pool>
bool refuses_work_soon(Pool& pool) {
  return eventually([&] { return !pool.try_post([] {}); });
}

}  // namespace poolbench::test
