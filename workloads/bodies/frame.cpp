#include <algorithm>
#include <atomic>
#include <vector>

#include "base/clocks.hpp"
#include "base/usage_error.hpp"
#include "workloads/core/cpu_work.hpp"
#include "workloads/core/spread.hpp"
#include "workloads/core/tracked_pool.hpp"

namespace poolbench::detail {
namespace {

// One thread outside the pool runs a loop, waits for its end, pauses, and runs the next. A whole
// loop counts as one task.
class FrameWorkload final : public Workload {
 public:
  explicit FrameWorkload(Parameters& parameters)
      : count_(parameters.integer("items", 64, 1, 100'000)),
        work_(parameters.duration("work", std::chrono::nanoseconds(280),
                                  std::chrono::nanoseconds(10), kLongestMean)),
        gap_(parameters.duration("gap", {}, {}, std::chrono::seconds(1))),
        spread_(parameters) {
    if (whole() > kLongestMean) throw UsageError("frame: items times work must be at most 10s");
  }

  [[nodiscard]] Shape shape() const override {
    const bool dense = gap_ == gap_.zero();
    return {.default_rate = std::min(20'000.0, 1 / to_seconds(whole() + gap_)),
            .longest_task = whole() + spread_.longest(work_) + gap_,
            .has_ideal = dense,
            .demand = Demand{whole(), whole()},
            .throughput_phase = dense,
            .is_loop = true,
            .clients = 1,
            .client_gap = gap_,
            .clients_work = true};
  }

  void prepare(const Environment& environment) override {
    seed_ = environment.seed;
    mean_steps_ = static_cast<double>(steps_for(work_, environment.step));
    items_ = std::vector<Item>(count_);
  }

  void arrive(TrackedPool& pool, std::uint64_t first, std::uint64_t count) override {
    for (std::uint64_t id = first; id < first + count; ++id) {
      pool.send_one(id, [](Job job) { job(); });
    }
  }

  Outcome run(TrackedPool& pool, std::uint64_t id) override {
    pool.executor().loop(count_, {run_item, this});
    pool.finish(id);
    ++loops_;
    if (!items_are_in_step()) pool.fail("a loop lost or repeated an item, or ended before one did");
    return Outcome::unfinished;
  }

 private:
  struct alignas(64) Item {
    std::atomic<std::uint64_t> runs{0};
  };

  [[nodiscard]] std::chrono::nanoseconds whole() const { return work_ * static_cast<int>(count_); }

  static void run_item(void* context, std::size_t item) noexcept {
    auto& self = *static_cast<FrameWorkload*>(context);
    auto& runs = self.items_[item].runs;
    const std::uint64_t before = runs.load(std::memory_order_relaxed);
    const double factor = self.spread_.factor(self.seed_, task_id(before, item));
    if (compute(static_cast<std::int64_t>(self.mean_steps_ * factor))) {
      runs.store(before + 1, std::memory_order_relaxed);
    }
  }

  // Reading every item would cost a short loop too much. A wrong count stays wrong, so they are
  // read in turns.
  bool items_are_in_step() {
    constexpr std::chrono::microseconds kWorkForEachRead(10);
    for (auto reads = std::clamp<std::size_t>(whole() / kWorkForEachRead, 1, count_); reads > 0;
         --reads) {
      turn_ = turn_ == 0 ? count_ - 1 : turn_ - 1;
      if (items_[turn_].runs.load(std::memory_order_relaxed) != loops_) return false;
    }
    return true;
  }

  std::size_t count_;
  std::chrono::nanoseconds work_;
  std::chrono::nanoseconds gap_;
  Spread spread_;
  std::uint64_t seed_ = 0;
  double mean_steps_ = 0;
  std::vector<Item> items_;

  // Apart from the members above, which every item reads.
  alignas(128) std::uint64_t loops_ = 0;
  std::size_t turn_ = 0;
};

const bool kFrameAdded = add_workload<FrameWorkload>(
    "frame", WorkloadKind::cpu, 1, "A parallel loop and its barrier, timed whole, again and again");

}  // namespace
}  // namespace poolbench::detail
