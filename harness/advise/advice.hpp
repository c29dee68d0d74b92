#pragma once

#include <string>
#include <vector>

#include "harness/advise/sizing.hpp"

namespace poolbench::detail {

struct PoolAdvice {
  std::string pool;
  Sizing sizing;
  unsigned rank = 0;  ///< By CPU used, from 1; pools that tie share one. 0 if it misses the budget.
};

struct Advice {
  double budget_ns = 0;
  std::string workload{};
  double offered_per_s = 0;
  std::string obstacle{};  ///< Why no pool can meet the budget, if that was clear beforehand.
  std::vector<PoolAdvice> pools{};
  std::vector<std::string> warnings{};

  /// Ranks the pools and puts the best first. Among those that tie, that is the smallest.
  void rank();
  [[nodiscard]] const PoolAdvice* best() const;
};

std::string advice_text(const Advice& advice);
std::string advice_json(const Advice& advice);

}  // namespace poolbench::detail
