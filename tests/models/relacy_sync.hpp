// Relacy's versions of the primitives in detail/stealing/sync.hpp, with a way to weaken one
// operation. Include it last, and in one file only: Relacy replaces operator new.
#pragma once

#include <atomic>
#include <cstring>
#include <source_location>

#include <relacy/relacy.hpp>

#undef new
#undef delete
#undef memory_order_relaxed
#undef memory_order_acquire
#undef memory_order_release
#undef memory_order_acq_rel
#undef memory_order_seq_cst

// Relacy predates this form, so the library's own would be given Relacy's memory.
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

namespace poolbench::test {

/// Gives every `operation` in functions whose name holds `function` this weaker order.
struct Weakening {
  const char* function = nullptr;
  const char* operation = nullptr;
  rl::memory_order order = rl::mo_relaxed;
};

inline Weakening weakening;

struct RelacySync {
  using Place = std::source_location;

  template <class T>
  class Atomic {
   public:
    Atomic(T initial) { value_.store(initial, rl::mo_relaxed, RL_INFO); }

    T load(std::memory_order order, Place at = Place::current()) const {
      return value_.load(chosen(order, "load", at), info(at));
    }
    void store(T value, std::memory_order order, Place at = Place::current()) {
      value_.store(value, chosen(order, "store", at), info(at));
    }
    T exchange(T value, std::memory_order order, Place at = Place::current()) {
      return value_.exchange(value, chosen(order, "rmw", at), info(at));
    }
    T fetch_add(T value, std::memory_order order, Place at = Place::current()) {
      return value_.fetch_add(value, chosen(order, "rmw", at), info(at));
    }
    T fetch_sub(T value, std::memory_order order, Place at = Place::current()) {
      return value_.fetch_sub(value, chosen(order, "rmw", at), info(at));
    }
    T fetch_or(T value, std::memory_order order, Place at = Place::current()) {
      return value_.fetch_or(value, chosen(order, "rmw", at), info(at));
    }
    bool compare_exchange_strong(T& expected, T value, std::memory_order order,
                                 Place at = Place::current()) {
      return value_.compare_exchange_strong(expected, value, chosen(order, "rmw", at), info(at));
    }
    bool compare_exchange_strong(T& expected, T value, std::memory_order order,
                                 std::memory_order /*implied by order*/,
                                 Place at = Place::current()) {
      return compare_exchange_strong(expected, value, order, at);
    }

   private:
    rl::atomic<T> value_;
  };

  /// Relacy reports two accesses to a slot that nothing orders.
  template <class T>
  struct Slot {
    void put(T value) { item(RL_INFO) = value; }
    void move_to(Slot& other) { other.put(item(RL_INFO)); }

    rl::var<T> item;
  };

  /// The kernel's side of a futex. A model makes one.
  struct Kernel {
    Kernel() { current = this; }

    static inline Kernel* current = nullptr;
    rl::mutex mutex;
    rl::condition_variable woken;
  };

  static void wait(Atomic<std::uint32_t>& word, std::uint32_t value) {
    Kernel& kernel = *Kernel::current;
    kernel.mutex.lock(RL_INFO);
    if (word.load(std::memory_order_relaxed) == value) kernel.woken.wait(kernel.mutex, RL_INFO);
    kernel.mutex.unlock(RL_INFO);
  }

  static void wake(Atomic<std::uint32_t>* /*word*/) {
    Kernel& kernel = *Kernel::current;
    kernel.mutex.lock(RL_INFO);
    kernel.woken.notify_all(RL_INFO);
    kernel.mutex.unlock(RL_INFO);
  }

 private:
  static rl::debug_info info(const Place& at) {
    return {at.function_name(), at.file_name(), at.line()};
  }

  static rl::memory_order chosen(std::memory_order order, const char* operation, const Place& at) {
    if (weakening.function != nullptr && std::strcmp(operation, weakening.operation) == 0 &&
        std::strstr(at.function_name(), weakening.function) != nullptr) {
      return weakening.order;
    }
    switch (order) {
      case std::memory_order_relaxed:
        return rl::mo_relaxed;
      case std::memory_order_acquire:
        return rl::mo_acquire;
      case std::memory_order_release:
        return rl::mo_release;
      case std::memory_order_acq_rel:
        return rl::mo_acq_rel;
      default:
        return rl::mo_seq_cst;
    }
  }
};

}  // namespace poolbench::test
