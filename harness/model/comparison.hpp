// The answers of a run. docs/method.md gives the rules behind them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/model/cell_key.hpp"
#include "harness/model/metric.hpp"
#include "harness/statistics/intervals.hpp"

namespace poolbench::detail {

/// One pool against the leader of its workload and size, on one metric.
struct Comparison {
  enum class Verdict { better, worse, same, undecided };

  CellKey cell;
  Label against;
  const Metric* metric;
  Estimate ratio;  ///< Of the pool to the leader, within a round.
  std::size_t rounds = 0;
  bool has_interval = false;  ///< Otherwise `ratio` holds the range.
  Verdict verdict = Verdict::undecided;

  [[nodiscard]] const char* verdict_name() const {
    return std::array{"better", "worse", "same", "undecided"}.at(static_cast<std::size_t>(verdict));
  }

  /// How many times better the leader is.
  [[nodiscard]] Estimate lead() const {
    if (metric->better == Metric::Better::lower) return ratio;
    return {1 / ratio.median, 1 / ratio.high, 1 / ratio.low};
  }
};

struct Recommendation {
  Label workload;
  std::optional<CellKey> pick{};
  std::string why{};
  std::vector<Label> as_good{};
  std::vector<Label> undecided{};
  std::optional<Comparison> lead{};  ///< Over the closest pool that falls short.
  const Metric* cpu_metric = nullptr;
  double cpu = 0;
};

}  // namespace poolbench::detail
