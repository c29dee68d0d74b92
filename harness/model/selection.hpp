// What the user chose to measure. Whatever is empty is left to the command's defaults.
#pragma once

#include <optional>
#include <vector>

#include "harness/model/trial_spec.hpp"

namespace poolbench::detail {

inline constexpr unsigned kMostRounds = 1000;

struct Selection {
  std::vector<Label> pools{};
  std::vector<Label> workloads{};
  std::vector<unsigned> threads{};  ///< Ascending.
  std::optional<unsigned> rounds{};
  std::optional<std::chrono::nanoseconds> duration{};
  Phases phases{};
  double load = 0;
  ArrivalDefaults arrivals{};
  std::optional<TraceSource> trace{};
  std::uint64_t seed = 1;
  std::optional<std::chrono::nanoseconds> timeout{};
};

}  // namespace poolbench::detail
