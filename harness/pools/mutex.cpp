#include <poolbench/mutex_pool.hpp>

#include "harness/pools/own.hpp"

namespace poolbench::detail {
namespace {

struct RegisteredMutex : MutexPool {
  using MutexPool::MutexPool;

  static constexpr const char* description = "One queue, one mutex, one condition variable";
  static constexpr PoolTraits traits = kOwnTraits;
};

const bool kMutexAdded = add_pool<RegisteredMutex>("mutex", Origin::own);

}  // namespace
}  // namespace poolbench::detail
