// The shape of a request, as the `steps` parameter spells it. docs/requests.md has the language.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace poolbench::detail {

inline constexpr std::size_t kLongestStepsText = 2000;
inline constexpr int kDeepestSteps = 16;
inline constexpr std::size_t kWidestFanOut = 1000;
/// In one request, with every copy counted.
inline constexpr std::size_t kMostSteps = 10'000;

struct RequestStep {
  enum class Kind { cpu, wait, io, lock, sequence, all, oneof };

  Kind kind = Kind::cpu;
  std::chrono::nanoseconds time{};  ///< The mean, for the first four kinds.
  std::size_t lock = 0;             ///< Its place in RequestSteps::locks.
  /// An `all` has no `all` among them: its parts are taken into the outer one.
  std::vector<RequestStep> parts{};
  std::size_t copies = 1;  ///< As a part of an `all`.
  double share = 1;        ///< As a part of a `oneof`.

  bool operator==(const RequestStep&) const = default;
};

struct RequestSteps {
  RequestStep root;
  std::vector<std::string> locks;  ///< The one without a name is "".
};

/// Throws UsageError, which starts with `what` and marks the place of the mistake.
RequestSteps parse_steps(const std::string& what, const std::string& text);

}  // namespace poolbench::detail
