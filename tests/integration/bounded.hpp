#pragma once

#include <type_traits>

#include "tests/pools/support.hpp"

namespace poolbench::test {

using BoundedDesigns = testing::Types<MutexPool, ElasticPool, StealingPool>;

/// A pool of one worker.
template <class Pool>
Pool one_worker_and(std::size_t queue, RejectionPolicy policy,
                    const RejectionHandler& on_rejected = {}) {
  if constexpr (std::is_same_v<Pool, ElasticPool>) {
    return Pool({.core = 1, .queue = queue, .policy = policy, .on_rejected = on_rejected});
  } else {
    return Pool({.workers = 1, .queue = queue, .policy = policy, .on_rejected = on_rejected});
  }
}

}  // namespace poolbench::test
