#pragma once

#include <fcntl.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "base/descriptor.hpp"

namespace poolbench::detail {

/// How long the thread that made it has been runnable without a CPU: the second number in its
/// schedstat. The kernel adds each wait when it ends.
class RunQueueClock {
 public:
  struct Reading {
    std::chrono::nanoseconds waited{};
    std::uint32_t turns = 0;  ///< How often it has been given a CPU: the third number.
  };

  /// Nothing where the kernel has no such file.
  [[nodiscard]] std::optional<Reading> read() const {
    std::array<char, 96> text{};
    if (pread(file_.get(), text.data(), text.size() - 1, 0) <= 0) return std::nullopt;
    char* rest = nullptr;
    std::strtoll(text.data(), &rest, 10);
    const std::chrono::nanoseconds waited(std::strtoll(rest, &rest, 10));
    return Reading{waited, static_cast<std::uint32_t>(std::strtoull(rest, nullptr, 10))};
  }

 private:
  Descriptor file_{open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)};
};

}  // namespace poolbench::detail
