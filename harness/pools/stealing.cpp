#include <poolbench/detail/pool_entry.hpp>
#include <poolbench/stealing_pool.hpp>

namespace poolbench::detail {
namespace {

struct RegisteredStealing : StealingPool {
  using StealingPool::StealingPool;

  static constexpr const char* description = "Lock-free work stealing, with fork-join";
  static constexpr PoolTraits traits{.drains = true, .never_starves = true, .fails_cleanly = true};

  static StealingOptions configure(unsigned workers, Parameters& parameters) {
    StealingOptions options{.workers = workers};
    options.spin = parameters.duration("spin", options.spin, {}, std::chrono::seconds(1));
    options.batch = parameters.integer("batch", options.batch, 1, stealing::kLargestBatch);
    return options;
  }

  // Its options change only its speed.
  static void vet_for_check(Parameters& /*parameters*/) {}
};

const bool kStealingAdded = add_pool<RegisteredStealing>("stealing", Origin::own);

}  // namespace
}  // namespace poolbench::detail
