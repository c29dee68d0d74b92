// Decides which trials run next, from nothing but the plan and the trials so far. A run that is
// resumed therefore goes on as it would have.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// One round of one workload.
struct Round {
  struct Turn {
    std::size_t cell;  ///< Its place in the plan.
    bool latency;      ///< Whether the trial needs its latency phase.
  };

  unsigned number = 0;
  std::vector<Turn> turns{};  ///< The pools of one size follow each other, in random order.
};

class Rounds {
 public:
  /// The plan must outlive this.
  Rounds(const Plan& plan, const std::vector<FinishedTrial>& done);

  void add(const FinishedTrial& trial);

  /// Has no turns once the run is complete.
  [[nodiscard]] Round next();

  [[nodiscard]] double spent_s() const { return spent_s_; }

 private:
  enum class Urgency { first_figures, answer, details, none };

  struct Sweep {
    std::vector<std::size_t> cells{};
    std::set<unsigned> sizes{};
    double spent_s = 0;
    unsigned first_open_round = 0;
    bool stale = true;
    Urgency urgency = Urgency::none;
    Round wanted{};
  };

  void want_fixed_round(Sweep& sweep);
  void want_evidence(const Label& workload, Sweep& sweep);
  [[nodiscard]] bool can_run(std::size_t cell) const;

  const Plan& plan_;
  std::vector<std::vector<TrialRecord>> trials_;  // By cell, in order of round.
  std::map<Label, Sweep> sweeps_;
  double spent_s_ = 0;
  // Whether full P99s at every size would leave too few rounds for any verdict.
  bool tight_budget_ = false;
};

}  // namespace poolbench::detail
