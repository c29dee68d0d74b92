#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace poolbench::detail::check {

enum class Status { pass, fail, hang, crash, not_applicable };

inline constexpr std::array<std::string_view, 5> kStatusNames{"pass", "fail", "hang", "crash",
                                                              "not-applicable"};

constexpr std::string_view name_of(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

/// Why a scenario that was begun has no result.
inline constexpr std::string_view kCutShort = "too slow to finish in the time allowed";

/// What one scenario found in one pool.
struct Finding {
  Status status = Status::pass;
  std::uint64_t iterations = 0;
  std::string
      seen{};  ///< The fault; for a pass, any figures; else why the scenario does not apply.
  std::string cause{};  ///< The likely cause of a fault.

  [[nodiscard]] bool faulty() const {
    return status != Status::pass && status != Status::not_applicable;
  }
};

}  // namespace poolbench::detail::check
