// The stealing pool with a slowdown planted in it. Both sides of a calibration run this same code.
#include <chrono>
#include <thread>

#include <poolbench/register.hpp>
#include <poolbench/stealing_pool.hpp>

#include "base/clocks.hpp"
#include "base/random.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

class PlantedPool {
 public:
  static constexpr const char* description = "stealing, with a planted slowdown";

  struct Plant {
    unsigned workers;
    std::uint64_t steps;             ///< Extra work in every task.
    std::chrono::nanoseconds delay;  ///< For a random 2% of the tasks.
    std::chrono::nanoseconds stall;  ///< Once, 15 ms after the pool starts.
  };

  static Plant configure(unsigned workers, Parameters& parameters) {
    return {workers, static_cast<std::uint64_t>(parameters.integer("steps", 0, 0, 1'000'000)),
            parameters.duration("delay", {}), parameters.duration("stall", {})};
  }

  explicit PlantedPool(const Plant& plant) : plant_(plant), pool_(plant.workers) {}

  template <class F>
  void post(F&& f) {
    static constinit thread_local std::uint64_t posts = 0;
    const bool delayed = draw(seed_, posts++) % 50 == 0;
    pool_.post([this, delayed, task = std::forward<F>(f)]() mutable {
      slow_down(delayed);
      task();
    });
  }

 private:
  void slow_down(bool delayed) {
    compute(plant_.steps);
    if (!delayed) return;
    const Clock::time_point now = Clock::now();
    if (now > stall_at_ && !stalled_.exchange(true)) std::this_thread::sleep_for(plant_.stall);
    // A sleep would overshoot by more than the shortest delays.
    while (Clock::now() < now + plant_.delay) {
    }
  }

  const Plant plant_;
  const Clock::time_point stall_at_ = Clock::now() + std::chrono::milliseconds(15);
  const std::uint64_t seed_ = stall_at_.time_since_epoch().count();
  std::atomic<bool> stalled_{false};
  StealingPool pool_;
};

POOLBENCH_POOL("planted", PlantedPool);

}  // namespace
}  // namespace poolbench::detail
