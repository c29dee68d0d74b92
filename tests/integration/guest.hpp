// Calls on a pool that a shared library makes with its own copy of the pool's code, and so of any
// `thread_local` or inline static in it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <tuple>

#include <poolbench/adaptive_pool.hpp>
#include <poolbench/elastic_pool.hpp>
#include <poolbench/manager_pool.hpp>
#include <poolbench/mutex_pool.hpp>
#include <poolbench/polling_pool.hpp>
#include <poolbench/stealing_pool.hpp>

namespace poolbench::test {

template <class Pool>
struct Calls {
  std::unique_ptr<Pool> (*make)(unsigned workers);
  void (*destroy)(std::unique_ptr<Pool>);
  void (*post)(Pool&, std::function<void()>);
  void (*wait_idle)(Pool&);
  std::optional<unsigned> (*worker_index)(Pool&);
};

struct Guest {
  std::tuple<Calls<MutexPool>, Calls<ElasticPool>, Calls<ManagerPool>, Calls<PollingPool>,
             Calls<StealingPool>, Calls<AdaptivePool>>
      calls;
  /// Counts the leaves of a binary tree with `join`, and with `scope` and `parallel_for`.
  int (*join_tree)(StealingPool&, int depth);
  int (*scope_tree)(StealingPool&, int depth);
  const void* (*copy_marker)();
};

/// Has one address for each copy of the inline code in the process.
inline const void* copy_marker() {
  static char marker;
  return &marker;
}

/// All that a library exports.
extern "C" [[gnu::visibility("default")]] const Guest* poolbench_guest();

}  // namespace poolbench::test
