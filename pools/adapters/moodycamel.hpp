// ConcurrentQueue is a queue and not a pool, so this is the pool that its README sketches, with the
// tokens that it advises. Workers take one task at a time: a batch could not be taken back from a
// worker that blocks.
#pragma once

#include <blockingconcurrentqueue.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <vector>

#include <poolbench/detail/task.hpp>

namespace poolbench::detail {

class MoodycamelAdapter {
 public:
  explicit MoodycamelAdapter(unsigned workers) {
    for (unsigned i = 0; i < workers; ++i) threads_.emplace_back([this] { work(); });
  }

  ~MoodycamelAdapter() {
    enqueue(Task());
    for (auto& thread : threads_) thread.join();
  }

  template <class F>
  void post(F&& task) {
    enqueue(Task(std::forward<F>(task)));
  }

 private:
  void enqueue(Task&& task) {
    if (!queue_.enqueue(this_thread_token(), std::move(task))) throw std::bad_alloc();
  }

  moodycamel::ProducerToken& this_thread_token() {
    static constinit thread_local std::uint64_t owner = 0;
    static constinit thread_local moodycamel::ProducerToken* token = nullptr;
    if (owner != id_) [[unlikely]] {
      const std::lock_guard lock(tokens_mutex_);
      token = &tokens_.emplace_back(queue_);
      owner = id_;
    }
    return *token;
  }

  void work() {
    moodycamel::ConsumerToken token(queue_);
    Task task;
    for (queue_.wait_dequeue(token, task); task; queue_.wait_dequeue(token, task)) {
      task();
      task.reset();
    }
    // The empty task that says "stop" can overtake other producers' work, so each worker empties
    // the queue before it passes that marker on.
    for (; queue_.try_dequeue(token, task); task.reset()) task();
    enqueue(Task());
  }

  static inline std::atomic<std::uint64_t> last_id_{0};

  const std::uint64_t id_ = ++last_id_;
  moodycamel::BlockingConcurrentQueue<Task> queue_;
  std::mutex tokens_mutex_;
  std::deque<moodycamel::ProducerToken> tokens_;
  std::vector<std::thread> threads_;
};

}  // namespace poolbench::detail
