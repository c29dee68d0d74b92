// Joins the scheduler to what all pools share: threads, the bound, and the user's code.
#pragma once

#include <algorithm>
#include <vector>

#include <poolbench/default_workers.hpp>
#include <poolbench/detail/pool_core.hpp>
#include <poolbench/detail/stealing/task_limit.hpp>
#include <poolbench/detail/stealing/work_loop.hpp>

namespace poolbench::detail::stealing {

class Core final : public PoolCore {
 public:
  template <class Options>
  explicit Core(const Options& options)
      : PoolCore(options.name, options.thread,
                 {options.queue, options.policy, options.on_rejected}),
        scheduler_(options.workers, options.spin, bounded() ? Mode::bounded : Mode::plain),
        limit_(backpressure().capacity(options.workers)),
        batch_(options.batch),
        cpus_(usable_cpus(options.thread)),
        slots_(options.workers) {}

  [[nodiscard]] Scheduler<>& scheduler() noexcept { return scheduler_; }

  Admission admit(Task& task, WhenFull when_full) {
    const Mode mode = scheduler_.mode();
    if (mode == Mode::bounded) return admit_within_bound(task, when_full);
    return mode == Mode::plain && scheduler_.put(task) ? Admission::accepted : Admission::stopped;
  }

  [[nodiscard]] PoolStats stats() const override {
    PoolStats stats{.rejected = rejections()};
    for (const auto& worker : scheduler_.workers()) {
      stats.completed += worker->completed.load(relaxed);
      stats.busy += worker->busy.load(relaxed) ? 1 : 0;
    }
    stats.threads = scheduler_.ended() ? 0 : slots_.size();
    stats.busy = std::min(stats.busy, stats.threads);
    stats.idle = stats.threads - stats.busy;
    stats.queued = backpressure().waiting(scheduler_.queued(), limit_.taken(), stats.threads);
    return stats;
  }

 private:
  friend WorkLoop<Core>;

  static unsigned usable_cpus(const ThreadOptions& options) {
    if (options.cpus.empty()) return default_workers();
    CpuMask mask{};
    for (const unsigned cpu : options.cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
    return CPU_COUNT_S(sizeof mask, mask.data());
  }

  [[nodiscard]] bool bounded() const noexcept { return backpressure().queue != kUnbounded; }

  [[gnu::noinline]] Admission admit_within_bound(Task& task, WhenFull when_full) {
    if (limit_.try_take()) return put_in_room(task);
    if (scheduler_.sleep().read().closed() && !on_worker()) return Admission::stopped;
    if (exceeds(when_full)) {
      limit_.take_regardless();
      return put_in_room(task);
    }
    if (fails(when_full)) return Admission::full;
    const auto alive = share();
    if (backpressure().policy != RejectionPolicy::block) {
      divert(task);
    } else if (!limit_.take() || put_in_room(task) != Admission::accepted) {
      throw_unless_absorbed(Admission::stopped, task);  // Here, while the core is sure to exist.
    }
    return Admission::accepted;
  }

  Admission put_in_room(Task& task) {
    try {
      if (scheduler_.put(task)) return Admission::accepted;
    } catch (...) {
      limit_.give_back();
      throw;
    }
    limit_.give_back();
    return Admission::stopped;
  }

  void make_room() {
    if (bounded() && !orphaned()) limit_.give_back();
  }

  void work(WorkerSlot& slot, bool resumed) override {
    WorkLoop<Core>(*this, scheduler_, slot.number, batch_, cpus_).run(resumed);
  }

  void start_threads() override {
    for (WorkerSlot& slot : slots_) {
      slot.number = started_;
      start_worker(slot);
      ++started_;
    }
  }

  void await_idle() override { scheduler_.await_idle(); }

  void close() override {
    scheduler_.close();
    limit_.close();
  }

  void abandon() override {
    limit_.close();
    scheduler_.abandon([this](Task& task) { discard(task); });
  }

  void join_threads() override {
    scheduler_.await_idle();
    scheduler_.end();
    for (unsigned number = 0; number < started_; ++number) {
      pthread_join(slots_[number].thread, nullptr);
    }
  }

  void await_posters() override { scheduler_.await_posters(); }

  void forked() noexcept override {
    PoolCore::forked();
    scheduler_.end();
  }

  Scheduler<> scheduler_;
  TaskLimit<> limit_;
  const unsigned batch_;
  const unsigned cpus_;
  std::vector<WorkerSlot> slots_;
  unsigned started_ = 0;
};

}  // namespace poolbench::detail::stealing
