#include <poolbench/detail/pool_entry.hpp>

#ifdef POOLBENCH_HAS_TASKFLOW
#include "pools/adapters/taskflow.hpp"
#endif

namespace poolbench::detail {
namespace {

constexpr const char* kDescription = "Taskflow's work-stealing Executor";

#ifdef POOLBENCH_HAS_TASKFLOW
struct Registered : TaskflowAdapter {
  using TaskflowAdapter::TaskflowAdapter;

  static constexpr const char* description = kDescription;
  static constexpr PoolTraits traits{.drains = true};
};

const bool kAdded = add_pool<Registered>("taskflow", Origin::peer, tf::version());
#else
const bool kAdded =
    add_pool({"taskflow", kDescription, Origin::peer, "", "taskflow 4 (from conda-forge)"});
#endif

}  // namespace
}  // namespace poolbench::detail
