// The machine and the build that figures come from.
#pragma once

#include <string>
#include <vector>

#include "harness/store/json.hpp"

namespace poolbench::detail {

/// The `context` of results.json, without its seed.
Json machine_context();

/// One sentence for each of `keys` in which two contexts or plans differ.
std::vector<std::string> differences(const Json& first, const Json& second,
                                     const std::vector<std::string>& keys);

/// Notices what disturbs measurements between its construction and a call of warnings().
class Disturbances {
 public:
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Counters {
    double ticks = 0;
    double stolen_ticks = 0;
    double throttled_periods = 0;
  };

  static Counters read();

  Counters before_ = read();
};

}  // namespace poolbench::detail
