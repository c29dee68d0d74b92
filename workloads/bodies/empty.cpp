#include <algorithm>

#include "base/usage_error.hpp"
#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {
namespace {

class EmptyWorkload final : public Workload {
 public:
  explicit EmptyWorkload(Parameters& parameters)
      : capture_bytes_(parameters.integer("capture", sizeof(Job), 0, 1 << 20)) {
    if (std::count(kCaptureSizes.begin(), kCaptureSizes.end(), capture_bytes_) == 0) {
      throw UsageError("empty:capture must be 16, 32, 48, 64, 128 or 256 bytes");
    }
  }

  [[nodiscard]] Shape shape() const override {
    return {.default_rate = 10'000, .has_ideal = false};
  }

  void arrive(TrackedPool& pool, std::uint64_t first, std::uint64_t count) override {
    pool.post(first, count, capture_bytes_);
  }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t /*id*/) override { return Outcome::finished; }

 private:
  std::size_t capture_bytes_;
};

const bool kEmptyAdded = add_workload<EmptyWorkload>("empty", WorkloadKind::cpu, 1,
                                                     "Tasks that do nothing: pure overhead");

}  // namespace
}  // namespace poolbench::detail
