// Joins the scheduler to what all pools share: threads, the bound, and the user's code.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include <poolbench/default_workers.hpp>
#include <poolbench/detail/pool_core.hpp>
#include <poolbench/detail/stealing/room.hpp>
#include <poolbench/detail/stealing/work_loop.hpp>

namespace poolbench::detail::stealing {

class Core final : public PoolCore {
 public:
  template <class Options>
  explicit Core(const Options& options)
      : PoolCore(options.name, options.thread,
                 {options.queue, options.policy, options.on_rejected}),
        scheduler_(options.workers, options.spin, bounded() ? Mode::bounded : Mode::plain),
        room_(backpressure().capacity(options.workers)),
        batch_(options.batch),
        cpus_(usable_cpus(options.thread)),
        seats_(options.workers) {}

  [[nodiscard]] Scheduler<>& scheduler() noexcept { return scheduler_; }

  Admission admit(Task& task, WhenFull when_full) {
    const Mode mode = scheduler_.likely_mode();
    if (mode == Mode::bounded) return admit_within_bound(task, when_full);
    return mode == Mode::plain && scheduler_.put(task) ? Admission::accepted : Admission::stopped;
  }

  [[nodiscard]] PoolStats stats() const override {
    PoolStats stats{.rejected = rejections()};
    for (const auto& worker : scheduler_.workers()) {
      stats.completed += worker->completed.load(relaxed);
      stats.busy += worker->busy.load(relaxed) ? 1 : 0;
    }
    stats.threads = scheduler_.ended() ? 0 : seats_.size();
    stats.busy = std::min(stats.busy, stats.threads);
    stats.idle = stats.threads - stats.busy;
    stats.queued = backpressure().waiting(scheduler_.queued(), room_.taken(), stats.threads);
    return stats;
  }

 private:
  friend WorkLoop<Core>;

  static unsigned usable_cpus(const ThreadOptions& options) {
    const auto pinned =
        static_cast<unsigned>(std::set<unsigned>(options.cpus.begin(), options.cpus.end()).size());
    return pinned > 0 ? pinned : default_workers();
  }

  [[nodiscard]] bool bounded() const noexcept { return backpressure().queue != kUnbounded; }

  [[gnu::noinline]] Admission admit_within_bound(Task& task, WhenFull when_full) {
    if (room_.try_take()) return put_in_room(task);
    if (scheduler_.sleep().read().closed() && !on_worker()) return Admission::stopped;
    if (exceeds(when_full)) {
      room_.take_regardless();
      return put_in_room(task);
    }
    if (fails(when_full)) return Admission::full;
    const auto alive = share();
    if (backpressure().policy != RejectionPolicy::block) {
      divert(task);
    } else if (!room_.take() || put_in_room(task) != Admission::accepted) {
      throw_unless_absorbed(Admission::stopped, task);  // Here, while the core is sure to exist.
    }
    return Admission::accepted;
  }

  Admission put_in_room(Task& task) {
    try {
      if (scheduler_.put(task)) return Admission::accepted;
    } catch (...) {
      room_.give_back();
      throw;
    }
    room_.give_back();
    return Admission::stopped;
  }

  void make_room() {
    if (bounded() && !orphaned()) room_.give_back();
  }

  void work(Seat& seat, bool resumed) override {
    WorkLoop<Core>(*this, scheduler_, seat.number, batch_, cpus_).run(resumed);
  }

  void start_threads() override {
    for (Seat& seat : seats_) {
      seat.number = started_;
      start_worker(seat);
      ++started_;
    }
  }

  void await_idle() override { scheduler_.await_idle(); }

  void close() override {
    scheduler_.close();
    room_.close();
  }

  void abandon() override {
    room_.close();
    scheduler_.abandon([this](Task& task) { discard(task); });
  }

  void join_threads() override {
    scheduler_.await_idle();
    scheduler_.end();
    for (unsigned number = 0; number < started_; ++number) {
      pthread_join(seats_[number].thread, nullptr);
    }
  }

  void await_posters() override { scheduler_.await_posters(); }

  void forked() noexcept override {
    PoolCore::forked();
    scheduler_.end();
  }

  Scheduler<> scheduler_;
  Room<> room_;
  const unsigned batch_;
  const unsigned cpus_;
  std::vector<Seat> seats_;
  unsigned started_ = 0;
};

}  // namespace poolbench::detail::stealing
