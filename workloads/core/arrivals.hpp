// When tasks are due in the latency phase.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {

inline constexpr double kLeastRate = 0.001;
inline constexpr double kMostRate = 1e8;
inline constexpr unsigned kMostProducers = 256;
/// The most arrivals in one latency phase.
inline constexpr std::uint64_t kMostArrivals = 20'000'000;

/// Times from the start of the phase, in order.
using Schedule = std::vector<std::chrono::nanoseconds>;

struct ArrivalPattern {
  enum class Spacing { poisson, steady, burst };

  double rate = 0;
  Spacing spacing = Spacing::poisson;
  std::uint64_t burst = 1;  ///< How many are due at the same instant.
  unsigned producers = 1;
};

inline constexpr std::array kSpacingNames{"poisson", "steady", "burst"};

/// What `--rate`, `--arrivals` and `--producers` chose, for workloads that do not set their own.
struct ArrivalDefaults {
  std::optional<double> rate{};
  std::optional<ArrivalPattern::Spacing> spacing{};
  std::optional<unsigned> producers{};
};

/// Reads the parameters that every workload has.
ArrivalPattern read_arrival_pattern(Parameters& parameters, const ArrivalDefaults& defaults);

/// Exactly rate × length arrivals, rounded, and at least one.
Schedule draw_schedule(const ArrivalPattern& pattern, std::chrono::nanoseconds length,
                       std::uint64_t seed);

/// The pattern's own rate, except from 20% to 50% of the length, where the surge's rate holds.
Schedule draw_surge_schedule(const ArrivalPattern& pattern, const Surge& surge, std::uint64_t seed);

}  // namespace poolbench::detail
