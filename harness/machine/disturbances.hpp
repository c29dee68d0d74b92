#pragma once

#include <string>
#include <vector>

namespace poolbench::detail {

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
