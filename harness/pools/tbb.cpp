#include <poolbench/detail/pool_entry.hpp>

#include "workloads/core/parameter_set.hpp"

#ifdef POOLBENCH_HAS_TBB
#include <oneapi/tbb/version.h>

#include "pools/adapters/tbb.hpp"
#endif

namespace poolbench::detail {
namespace {

constexpr const char* kDescription = "oneTBB's task_arena";

#ifdef POOLBENCH_HAS_TBB
struct Registered : TbbAdapter {
  using TbbAdapter::TbbAdapter;

  static constexpr const char* description = kDescription;
  static constexpr PoolTraits traits{.keeps_threads = true, .destroy_only_when_idle = true};

  static Options configure(unsigned workers, Parameters& parameters) {
    const bool is_static = parameters.choice("partition", {"auto", "static"}) == "static";
    if (!is_static) ParameterSet::omit(parameters, "partition");
    return {workers, is_static};
  }
};

const bool kAdded = add_pool<Registered>("tbb", Origin::peer, TBB_runtime_version());
#else
const bool kAdded = add_pool({"tbb", kDescription, Origin::peer, "", "libtbb-dev"});
#endif

}  // namespace
}  // namespace poolbench::detail
