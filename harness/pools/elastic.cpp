#include <poolbench/elastic_pool.hpp>

#include "harness/pools/own.hpp"

namespace poolbench::detail {
namespace {

class RegisteredElastic : public ElasticPool {
 public:
  static constexpr const char* description = "Core and temporary threads behind a bounded queue";
  static constexpr PoolTraits traits = kOwnTraits;

  explicit RegisteredElastic(const ElasticOptions& options)
      : ElasticPool(options), discards_(options.policy == RejectionPolicy::discard) {}

  static ElasticOptions configure(unsigned workers, Parameters& parameters) {
    ElasticOptions options;
    options.max = read_size(parameters, "max", workers);
    options.core = read_size(parameters, "core", options.max);
    options.initial = read_size(parameters, "initial", options.core);
    const std::int64_t queue = parameters.integer("queue", -1, -1, 1'000'000'000);
    if (queue >= 0) options.queue = queue;
    options.keep_alive = parameters.duration("keepalive", options.keep_alive);
    const auto policy = parameters.choice("policy", {"abort", "discard", "block", "caller-runs"});
    if (policy == "discard") options.policy = RejectionPolicy::discard;
    if (policy == "block") options.policy = RejectionPolicy::block;
    if (policy == "caller-runs") options.policy = RejectionPolicy::caller_runs;
    options.validate();
    return options;
  }

  static void vet_for_check(Parameters& parameters) {
    refuse_for_check(parameters, {"core", "max", "initial", "queue", "keepalive", "policy"});
  }

  static RegisteredElastic make_bounded(const BoundedShape& shape) {
    constexpr std::array kPolicies{RejectionPolicy::abort, RejectionPolicy::discard,
                                   RejectionPolicy::block, RejectionPolicy::caller_runs};
    return RegisteredElastic({.core = shape.workers,
                              .queue = shape.capacity,
                              .policy = kPolicies.at(static_cast<std::size_t>(shape.policy))});
  }

  static RegisteredElastic make_resizing(const ResizingShape& shape) {
    return RegisteredElastic({.core = shape.min,
                              .max = shape.max,
                              .queue = 0,
                              .keep_alive = shape.delay,
                              .policy = RejectionPolicy::block});
  }

  std::uint64_t discarded() { return discards_ ? stats().rejected : 0; }

 private:
  bool discards_;
};

const bool kElasticAdded = add_pool<RegisteredElastic>("elastic", Origin::own);

}  // namespace
}  // namespace poolbench::detail
