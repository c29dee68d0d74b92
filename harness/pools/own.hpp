// What the registrations of our own pools share.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>

#include <poolbench/detail/pool_entry.hpp>

namespace poolbench::detail {

inline constexpr PoolTraits kOwnTraits{
    .drains = true, .keeps_order = true, .never_starves = true, .fails_cleanly = true};

inline unsigned read_size(Parameters& parameters, const char* key, unsigned fallback) {
  return parameters.integer(key, fallback, 0, kMaxWorkers);
}

/// For `vet_for_check`: refuses parameters that would override the shape that a scenario asks for.
inline void refuse_for_check(const Parameters& parameters,
                             std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (parameters.has(key)) {
      throw std::invalid_argument(
          std::string(
              "the scenarios choose sizes, queue limits and resizing themselves; leave out '") +
          key + "'");
    }
  }
}

/// Reads `min` and `max`. Both default to the cell's workers, so that N means N.
template <class Options>
Options read_size_range(unsigned workers, Parameters& parameters) {
  Options options;
  options.max = read_size(parameters, "max", workers);
  options.min = read_size(parameters, "min", options.max);
  return options;
}

}  // namespace poolbench::detail
