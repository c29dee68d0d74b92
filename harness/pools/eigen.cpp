#include <poolbench/detail/pool_entry.hpp>

#ifdef POOLBENCH_HAS_EIGEN
#include <fmt/core.h>

#include "pools/adapters/eigen.hpp"
#endif

namespace poolbench::detail {
namespace {

constexpr const char* kDescription = "Eigen's work-stealing ThreadPool";

#ifdef POOLBENCH_HAS_EIGEN
struct Registered : EigenAdapter {
  using EigenAdapter::EigenAdapter;

  static constexpr const char* description = kDescription;
  static constexpr PoolTraits traits{.runs_inline = true, .drains = true};
};

const bool kAdded = add_pool<Registered>(
    "eigen", Origin::peer,
    fmt::format("{}.{}.{}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION));
#else
const bool kAdded = add_pool({"eigen", kDescription, Origin::peer, "", "libeigen3-dev"});
#endif

}  // namespace
}  // namespace poolbench::detail
