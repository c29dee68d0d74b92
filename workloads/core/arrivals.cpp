#include "workloads/core/arrivals.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantities.hpp"
#include "base/random.hpp"

namespace poolbench::detail {

ArrivalPattern read_arrival_pattern(Parameters& parameters, const ArrivalDefaults& defaults) {
  ArrivalPattern pattern;
  pattern.rate = parameters.number("rate", defaults.rate.value(), kLeastRate, kMostRate);
  // The first choice is the default.
  auto names = kSpacingNames;
  std::swap(names[0],
            names.at(static_cast<std::size_t>(defaults.spacing.value_or(pattern.spacing))));
  const std::string spacing = parameters.choice("arrivals", {names[0], names[1], names[2]});
  pattern.spacing = parse_name<ArrivalPattern::Spacing>("arrivals", spacing, kSpacingNames);
  if (pattern.spacing == ArrivalPattern::Spacing::burst) {
    pattern.burst = parameters.integer("burst", 32, 1, 1'000'000);
  }
  pattern.producers =
      parameters.integer("producers", defaults.producers.value_or(1), 1, kMostProducers);
  return pattern;
}

Schedule draw_schedule(const ArrivalPattern& pattern, std::chrono::nanoseconds length,
                       std::uint64_t seed) {
  const double expected = pattern.rate * std::chrono::duration<double>(length).count();
  Schedule due(std::max(1LL, std::llround(expected)));
  for (std::size_t i = 0; i < due.size(); ++i) {
    // Given their number, the arrivals of a Poisson process are independent and uniform.
    const double position =
        pattern.spacing == ArrivalPattern::Spacing::poisson
            ? draw_fraction(seed, i)
            : static_cast<double>(i - i % pattern.burst) / static_cast<double>(due.size());
    due[i] = std::chrono::round<std::chrono::nanoseconds>(position * length);
  }
  std::sort(due.begin(), due.end());
  return due;
}

Schedule draw_surge_schedule(const ArrivalPattern& pattern, const Surge& surge,
                             std::uint64_t seed) {
  Schedule due;
  std::chrono::nanoseconds start{};
  for (const auto& [rate, tenths] :
       {std::pair{pattern.rate, 2}, {surge.rate, 3}, {pattern.rate, 5}}) {
    ArrivalPattern stretch = pattern;
    stretch.rate = rate;
    const auto length = surge.length * tenths / 10;
    for (const auto offset : draw_schedule(stretch, length, draw(seed, tenths))) {
      due.push_back(start + offset);
    }
    start += length;
  }
  return due;
}

}  // namespace poolbench::detail
