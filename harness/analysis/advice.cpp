#include "harness/analysis/advice.hpp"

#include <algorithm>
#include <tuple>

namespace poolbench::detail {
namespace {

// Two or three trials make a narrow range, so a small gap is a tie as well.
bool same_cpu(const Estimate& leader, const Estimate& other) {
  return leader.overlaps(other) || other.median <= 1.1 * leader.median;
}

}  // namespace

void Advice::rank() {
  std::ranges::sort(pools, {}, [](const PoolAdvice& each) {
    return std::pair(!each.sizing.workers, each.sizing.worker_cores.median);
  });
  const PoolAdvice* leader = nullptr;
  unsigned position = 0;
  for (PoolAdvice& each : pools) {
    if (!each.sizing.workers) break;
    ++position;
    const bool ties =
        leader != nullptr && same_cpu(leader->sizing.worker_cores, each.sizing.worker_cores);
    each.rank = ties ? leader->rank : position;
    if (!ties) leader = &each;
  }
  std::ranges::sort(pools, {}, [](const PoolAdvice& each) {
    return std::tuple(each.rank == 0, each.rank, each.sizing.workers,
                      each.sizing.worker_cores.median, each.pool);
  });
}

const PoolAdvice* Advice::best() const {
  return !pools.empty() && pools.front().sizing.workers ? &pools.front() : nullptr;
}

}  // namespace poolbench::detail
