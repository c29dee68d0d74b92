// The primitives that the lock-free parts are written against. The models in tests/models swap in
// Relacy's, and so run the same code.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <ctime>
#include <mutex>
#include <new>
#include <thread>
#include <type_traits>
#include <utility>

namespace poolbench::detail::stealing {

inline constexpr auto relaxed = std::memory_order_relaxed;
inline constexpr auto acquire = std::memory_order_acquire;
inline constexpr auto release = std::memory_order_release;
inline constexpr auto seq_cst = std::memory_order_seq_cst;

/// Data that different threads write is kept this far apart: CPUs fetch cache lines in pairs.
inline constexpr std::size_t kApart = 128;

struct RealSync {
  template <class T>
  using Atomic = std::atomic<T>;
  using Mutex = std::mutex;
  using Condition = std::condition_variable;

  static constexpr std::int64_t kDequeItems = 1024;
  static constexpr std::uint64_t kBlockItems = 256;  ///< In one block of a lane.
  static constexpr std::size_t kKeptBlocks = 512;    ///< By an idle lane.

  /// Room for one item. It does not know whether it holds one.
  template <class T>
  union Slot {
    Slot() {}   // NOLINT(modernize-use-equals-default)
    ~Slot() {}  // NOLINT(modernize-use-equals-default)

    template <class Source>
    void put(Source&& source) noexcept {
      ::new (static_cast<void*>(&item)) T(std::forward<Source>(source));
    }

    void move_to(Slot& other) noexcept {
      if constexpr (std::is_pointer_v<T>) {
        other.put(item);
      } else {
        item.relocate_to(&other.item);
      }
    }

    T& get() noexcept { return item; }

    T item;
  };

  /// Sleeps while `word` holds `value`, for at most `limit` if there is one. May return early.
  static void wait(Atomic<std::uint32_t>& word, std::uint32_t value,
                   std::chrono::nanoseconds limit = {}) noexcept {
    const timespec time{limit.count() / 1'000'000'000, limit.count() % 1'000'000'000};
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, limit.count() > 0 ? &time : nullptr);
  }

  /// The kernel uses only the address, so the word may be gone by now.
  static void wake(Atomic<std::uint32_t>* word) noexcept {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
  }

  /// The calling thread's own T. Each binary may have a separate one.
  template <class T>
  static T& local() noexcept {
    static constinit thread_local T value{};
    return value;
  }

  static std::chrono::steady_clock::time_point now() noexcept {
    return std::chrono::steady_clock::now();
  }
  static void yield() noexcept { std::this_thread::yield(); }
  static void nap(std::chrono::nanoseconds time) { std::this_thread::sleep_for(time); }

  /// Tells the CPU that this is a spin loop.
  static void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }
};

}  // namespace poolbench::detail::stealing
