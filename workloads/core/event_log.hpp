// Notes what each thread does with tasks, and the kernel's account of that thread at each moment.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/clocks.hpp"

namespace poolbench::detail {

struct Event {
  enum class Kind : std::uint8_t {
    arrival,  ///< A producer takes up an arrival that was `due`.
    post,     ///< The thread enters the pool with a task,
    posted,   ///< and comes back.
    park,     ///< A task is put aside, to be posted when it is `due`.
    start,
    step,    ///< The running task goes on to something else.
    lock,    ///< It asks for a lock, which it has at the next event.
    finish,  ///< An arrival's latency ends.
    end
  };

  Kind kind{};
  std::int16_t cpu = 0;
  std::uint32_t turns = 0;  ///< How often the thread has been given a CPU so far.
  std::uint64_t id = 0;
  Clock::time_point time{};
  std::chrono::nanoseconds ran{};       ///< The thread's time on a CPU so far,
  std::chrono::nanoseconds runnable{};  ///< and its time waiting for one.
  Clock::time_point due{};
};

/// All memory is touched beforehand, and threads share only the counter from which each takes
/// room for its next few events.
class EventLog {
 public:
  explicit EventLog(std::size_t most_events) : chunks_(most_events / Chunk::kEvents) {}

  /// From any thread. Does nothing once the room is used up.
  void note(Event::Kind kind, std::uint64_t id, Clock::time_point due);

  /// Each thread's events, in order.
  [[nodiscard]] std::vector<std::vector<Event>> events() const;
  /// When the first event found no room.
  [[nodiscard]] std::optional<Clock::time_point> full_since() const;

 private:
  struct alignas(128) Chunk {
    static constexpr std::size_t kEvents = 16;

    std::atomic<std::size_t> used{0};
    std::size_t thread = 0;
    std::array<Event, kEvents> events{};
  };
  struct Writer;

  bool make_room(Writer& writer);

  static inline std::atomic<std::uint64_t> made_{0};
  const std::uint64_t serial_ = ++made_;
  std::vector<Chunk> chunks_;
  alignas(128) std::atomic<std::size_t> chunks_taken_{0};
  std::atomic<std::size_t> threads_{0};
  std::atomic<Clock::time_point> full_since_{};
};

}  // namespace poolbench::detail
