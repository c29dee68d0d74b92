#include <vector>

#include <poolbench/future.hpp>

#include "workloads/core/arrivals.hpp"
#include "workloads/core/parameter_set.hpp"
#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {
namespace {

// Figures that name no kind of future are of std::future.
bool read_light(Parameters& parameters) {
  const bool light = parameters.choice("future", {"std", "light"}) == "light";
  if (!light) ParameterSet::omit(parameters, "future");
  return light;
}

class FuturesWorkload : public Workload {
 public:
  explicit FuturesWorkload(Parameters& parameters)
      : FuturesWorkload(parameters, parameters.integer("batch", 64, 1, 1024)) {}

  [[nodiscard]] Shape shape() const override {
    return {.default_rate = 5000, .has_ideal = false, .needs_light_futures = light_};
  }

  void arrive(TrackedPool& pool, std::uint64_t first, std::uint64_t count) override {
    light_ ? submit_and_collect(pool, first, count, &Executor::async)
           : submit_and_collect(pool, first, count, &Executor::submit);
  }

  // The latency ends when the producer has the value.
  Outcome run(TrackedPool& /*pool*/, std::uint64_t /*id*/) override { return Outcome::unfinished; }

 protected:
  FuturesWorkload(Parameters& parameters, std::uint64_t batch)
      : batch_(batch), light_(read_light(parameters)) {}

 private:
  template <class AnyFuture>
  void submit_and_collect(TrackedPool& pool, std::uint64_t first, std::uint64_t count,
                          AnyFuture (Executor::*submit)(Job)) const {
    std::vector<AnyFuture> futures;  // That of a rejected task stays empty.
    futures.reserve(std::min(batch_, count));
    for (const std::uint64_t end = first + count; first < end; futures.clear()) {
      for (std::uint64_t id = first; id < std::min(first + batch_, end); ++id) {
        AnyFuture& future = futures.emplace_back();
        pool.send_one(id, [&](Job job) { future = (pool.executor().*submit)(job); });
      }
      for (AnyFuture& future : futures) {
        if (future.valid()) collect(pool, future, first);
        ++first;
      }
    }
  }

  template <class AnyFuture>
  static void collect(TrackedPool& pool, AnyFuture& future, std::uint64_t id) {
    try {
      if (future.get() != id) pool.fail("a future held another task's value");
    } catch (const std::future_error&) {
      return;  // The task was dropped; the ledger tells whether the pool said so.
    }
    pool.finish(id);
  }

  std::uint64_t batch_;
  bool light_;
};

// The same tasks, one at a time from each client.
class RoundtripWorkload final : public FuturesWorkload {
 public:
  explicit RoundtripWorkload(Parameters& parameters)
      : FuturesWorkload(parameters, 1),
        clients_(parameters.integer("clients", 1, 1, kMostProducers)) {}

  [[nodiscard]] Shape shape() const override {
    Shape shape = FuturesWorkload::shape();
    shape.default_rate = 10'000;
    shape.clients = clients_;
    return shape;
  }

 private:
  unsigned clients_;
};

const bool kFuturesAdded = add_workload<FuturesWorkload>(
    "futures", WorkloadKind::cpu, 1,
    "Submits empty tasks and gets each one's std::future, or with future=light poolbench::Future");
const bool kRoundtripAdded =
    add_workload<RoundtripWorkload>("roundtrip", WorkloadKind::cpu, 1,
                                    "A closed loop: each client submits a task and waits for its "
                                    "std::future, or with future=light poolbench::Future");

}  // namespace
}  // namespace poolbench::detail
