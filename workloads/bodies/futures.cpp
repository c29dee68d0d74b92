#include <vector>

#include "workloads/core/arrivals.hpp"
#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {
namespace {

class FuturesWorkload : public Workload {
 public:
  explicit FuturesWorkload(Parameters& parameters)
      : batch_(parameters.integer("batch", 64, 1, 1024)) {}

  [[nodiscard]] Shape shape() const override { return {.default_rate = 5000, .has_ideal = false}; }

  void arrive(TrackedPool& pool, std::uint64_t first, std::uint64_t count) override {
    std::vector<std::optional<std::future<std::uint64_t>>> futures;
    for (const std::uint64_t end = first + count; first < end; futures.clear()) {
      while (futures.size() < std::min(batch_, end - first)) {
        futures.push_back(pool.submit(first + futures.size()));
      }
      for (auto& future : futures) {
        if (future) collect(pool, *future, first);
        ++first;
      }
    }
  }

  // The latency ends when the producer has the value.
  Outcome run(TrackedPool& /*pool*/, std::uint64_t /*id*/) override { return Outcome::unfinished; }

 protected:
  FuturesWorkload() = default;

 private:
  static void collect(TrackedPool& pool, std::future<std::uint64_t>& future, std::uint64_t id) {
    try {
      if (future.get() != id) pool.fail("a future held another task's value");
    } catch (const std::future_error&) {
      return;  // The task was dropped; the ledger tells whether the pool said so.
    }
    pool.finish(id);
  }

  std::uint64_t batch_ = 1;
};

// The same tasks, one at a time from each client.
class RoundtripWorkload final : public FuturesWorkload {
 public:
  explicit RoundtripWorkload(Parameters& parameters)
      : clients_(parameters.integer("clients", 1, 1, kMostProducers)) {}

  [[nodiscard]] Shape shape() const override {
    return {.default_rate = 10'000, .has_ideal = false, .clients = clients_};
  }

 private:
  unsigned clients_;
};

const bool kFuturesAdded = add_workload<FuturesWorkload>(
    "futures", WorkloadKind::cpu, 1, "Submits empty tasks and gets each one's future");
const bool kRoundtripAdded = add_workload<RoundtripWorkload>(
    "roundtrip", WorkloadKind::cpu, 1,
    "A closed loop: each client submits a task, waits for it, and repeats");

}  // namespace
}  // namespace poolbench::detail
