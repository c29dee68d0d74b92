#include <poolbench/manager_pool.hpp>

#include "harness/pools/own.hpp"

namespace poolbench::detail {
namespace {

struct RegisteredManager : ManagerPool {
  using ManagerPool::ManagerPool;

  static constexpr const char* description = "A manager thread hands each task to an idle worker";
  static constexpr PoolTraits traits = own_traits();

  static ManagerOptions configure(unsigned workers, Parameters& parameters) {
    auto options = read_size_range<ManagerOptions>(workers, parameters);
    options.period = parameters.duration("period", options.period);
    options.grow_percent = parameters.integer("grow", options.grow_percent, 0, 1000);
    options.shrink_percent = parameters.integer("shrink", options.shrink_percent, 0, 100);
    options.low_busy_percent = parameters.integer("low-busy", options.low_busy_percent, 0, 99);
    options.validate();
    options.thread = read_thread_options(parameters);
    return options;
  }

  static void vet_for_check(Parameters& parameters) {
    refuse_for_check(parameters, {"min", "max", "period", "grow", "shrink", "low"});
  }

  static RegisteredManager make_resizing(const ResizingShape& shape) {
    return RegisteredManager(
        ManagerOptions{.min = shape.min, .max = shape.max, .period = shape.delay});
  }
};

const bool kManagerAdded = add_pool<RegisteredManager>("manager", Origin::own);

}  // namespace
}  // namespace poolbench::detail
