// A parallel loop on a pool that has only `post`, written as its user would write one: helpers and
// the caller take chunks from one counter, and the caller waits until every item has run.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>

#include <poolbench/detail/executor.hpp>
#include <poolbench/pool_types.hpp>

namespace poolbench::detail {

class PostedLoop {
 public:
  PostedLoop(std::size_t count, unsigned threads, LoopBody body)
      : count_(count),
        chunk_(std::max<std::size_t>(count / 8 / threads, 1)),
        body_(body),
        unfinished_(static_cast<std::uint32_t>(count)) {}

  /// The caller is one of the `threads`.
  template <class Pool>
  static void run(Pool& pool, unsigned threads, std::size_t count, LoopBody body) {
    // Shared, because a helper may start after the loop has ended.
    const auto loop = std::make_shared<PostedLoop>(count, threads, body);
    try {
      for (std::size_t helper = 1; helper < std::min<std::size_t>(threads, count); ++helper) {
        pool.post([loop] { loop->work(); });
      }
    } catch (const TaskRejected&) {  // NOLINT(bugprone-empty-catch): the caller does their part.
    }
    loop->work();
    while (const std::uint32_t left = loop->unfinished_) loop->unfinished_.wait(left);
  }

 private:
  void work() {
    std::uint32_t done = 0;
    for (std::size_t item = next_.fetch_add(chunk_); item < count_;
         item = next_.fetch_add(chunk_)) {
      for (const std::size_t end = std::min(item + chunk_, count_); item < end; ++item, ++done) {
        body_(item);
      }
    }
    if (done > 0 && unfinished_.fetch_sub(done) == done) unfinished_.notify_one();
  }

  const std::size_t count_;
  const std::size_t chunk_;
  const LoopBody body_;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::uint32_t> unfinished_;
};

}  // namespace poolbench::detail
