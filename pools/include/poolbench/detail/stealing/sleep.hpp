// Which workers are searching and which are parked. README.md has the protocol and its proof.
//
// A worker is busy, searching or parked, and makes its own transitions, except that whoever wakes
// it moves it from parked to searching. All of it is one word, so each step is one atomic
// operation.
#pragma once

#include <cstdint>
#include <vector>

#include <poolbench/detail/stealing/sync.hpp>

namespace poolbench::detail::stealing {

class SleepState {
 public:
  static constexpr std::uint64_t kFieldMask = (1 << 13) - 1;
  static constexpr std::uint64_t kSearcher = 1 << 13;
  static constexpr std::uint64_t kClosed = 1 << 26;
  static constexpr std::uint64_t kStandby = 1 << 27;
  /// The rest counts how often a worker ran out of work, so a state never recurs across a park.
  static constexpr std::uint64_t kTurn = 1 << 28;

  explicit SleepState(std::uint64_t word) : bits(word) {}

  /// The most recently parked worker plus one, or 0.
  [[nodiscard]] unsigned top() const { return bits & kFieldMask; }
  [[nodiscard]] unsigned searchers() const { return bits / kSearcher & kFieldMask; }
  [[nodiscard]] bool closed() const { return (bits & kClosed) != 0; }
  [[nodiscard]] bool has_standby() const { return (bits & kStandby) != 0; }
  [[nodiscard]] std::uint64_t turns() const { return bits / kTurn; }
  /// Whether new work would go unnoticed while a worker sleeps.
  [[nodiscard]] bool needs_wake() const {
    // top() != 0 && searchers() == 0, in one comparison: every post and fork asks.
    return (bits & (kClosed - 1)) - 1 < kFieldMask;
  }

  std::uint64_t bits;
};

template <class Sync = RealSync>
class Sleep {
 public:
  /// All workers start out parked, and call `wait` first.
  explicit Sleep(unsigned workers) : beds_(workers), state_(workers) {
    for (unsigned worker = 0; worker < workers; ++worker) {
      beds_[worker].below.store(worker, relaxed);
      beds_[worker].depth.store(worker + 1, relaxed);
    }
  }

  /// Whoever adds work reads this after a sequentially consistent write that shows the work.
  [[nodiscard]] SleepState read() const noexcept { return SleepState(state_.load(seq_cst)); }

  [[gnu::always_inline]] void notify() noexcept {
    if (read().needs_wake()) [[unlikely]] {
      wake_one();
    }
  }

  /// Wakes the most recently parked worker, unless another is searching.
  [[gnu::noinline]] void wake_one() noexcept {
    for (SleepState state = read(); state.needs_wake();) {
      Bed& bed = beds_[state.top() - 1];
      const std::uint64_t woken =
          state.bits - state.top() + bed.below.load(relaxed) + SleepState::kSearcher;
      if (state_.compare_exchange_strong(state.bits, woken, seq_cst)) return signal(bed);
    }
  }

  /// From busy to searching. Returns the state before.
  SleepState begin_search() noexcept {
    return SleepState(state_.fetch_add(SleepState::kSearcher + SleepState::kTurn, seq_cst));
  }

  /// From searching to busy. Posts counted on the last searcher, so it passes the duty on.
  template <class HasWork>
  void end_search(HasWork has_work) noexcept {
    const SleepState after(state_.fetch_sub(SleepState::kSearcher, seq_cst) -
                           SleepState::kSearcher);
    if (after.needs_wake() && has_work()) wake_one();
  }

  /// From searching to parked; `wait` must follow. If there is work after all, this wakes a worker
  /// in the usual way, most likely the caller.
  template <class HasWork>
  void park(unsigned worker, HasWork has_work) noexcept {
    Bed& bed = beds_[worker];
    SleepState state = read();
    do {
      bed.below.store(state.top(), relaxed);
      bed.depth.store(parked(state) + 1, relaxed);
    } while (!state_.compare_exchange_strong(
        state.bits,
        state.bits - state.top() + worker + 1 - SleepState::kSearcher + SleepState::kTurn,
        seq_cst));
    if (state.searchers() == 1 && has_work()) wake_one();
  }

  /// Returns when the worker has been woken.
  void wait(unsigned worker) noexcept {
    auto& word = beds_[worker].word;
    std::uint32_t seen = kAwake;
    if (word.compare_exchange_strong(seen, kAsleep, acquire)) {
      while (word.load(acquire) == kAsleep) Sync::wait(word, kAsleep);
    }
    word.store(kAwake, relaxed);
  }

  /// Whether, at one instant, every worker was parked and `has_items` was false.
  template <class HasItems>
  [[nodiscard]] bool idle(HasItems has_items) const noexcept {
    const SleepState state = read();
    return all_parked(state) && !has_items() &&
           (read().bits | SleepState::kClosed) == (state.bits | SleepState::kClosed);
  }

  [[nodiscard]] bool all_parked(SleepState state) const noexcept {
    return parked(state) == beds_.size();
  }

  /// At most one searcher is the standby. It stays a searcher throughout.
  [[nodiscard]] bool try_stand_by() noexcept {
    return !SleepState(state_.fetch_or(SleepState::kStandby, seq_cst)).has_standby();
  }
  void end_standby() noexcept { state_.fetch_sub(SleepState::kStandby, seq_cst); }

  void close() noexcept { state_.fetch_or(SleepState::kClosed, seq_cst); }

  /// Ends every `wait`, once the pool is idle for good.
  void wake_all() noexcept {
    for (Bed& bed : beds_) signal(bed);
  }

 private:
  template <class Value>
  using Atomic = typename Sync::template Atomic<Value>;

  static constexpr std::uint32_t kAwake = 0;
  static constexpr std::uint32_t kAsleep = 1;
  static constexpr std::uint32_t kSignalled = 2;

  // Parked workers form a stack. A stale `below` or `depth` is never used: the state has changed.
  struct alignas(kApart) Bed {
    Atomic<std::uint32_t> word{kAwake};
    Atomic<unsigned> below{0};
    Atomic<unsigned> depth{0};
  };

  [[nodiscard]] unsigned parked(SleepState state) const noexcept {
    return state.top() == 0 ? 0 : beds_[state.top() - 1].depth.load(relaxed);
  }

  static void signal(Bed& bed) noexcept {
    if (bed.word.exchange(kSignalled, release) == kAsleep) Sync::wake(&bed.word);  // Partner: wait.
  }

  std::vector<Bed> beds_;
  alignas(kApart) Atomic<std::uint64_t> state_;
};

}  // namespace poolbench::detail::stealing
