#include <poolbench/detail/pool_entry.hpp>

#ifdef POOLBENCH_HAS_EIGEN
#include <fmt/format.h>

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

// From version 5 on, the "world" stays 3 and is no part of the name.
const bool kAdded = add_pool<Registered>(
    "eigen", Origin::peer,
#ifdef EIGEN_PATCH_VERSION
    fmt::format("{}.{}.{}", EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION, EIGEN_PATCH_VERSION)
#else
    fmt::format("{}.{}.{}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION)
#endif
);
#else
const bool kAdded = add_pool({"eigen", kDescription, Origin::peer, "", "libeigen3-dev"});
#endif

}  // namespace
}  // namespace poolbench::detail
