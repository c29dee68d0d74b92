#pragma once

#include <string>
#include <vector>

#include "harness/model/context.hpp"
#include "harness/model/plan.hpp"

namespace poolbench::detail {

/// Collects a phrase such as "kernel differs: 6.1 against 6.8" for each thing that differs.
struct Differences {
  std::vector<std::string> phrases;

  Differences& of(const Machine& first, const Machine& second);
  /// Leaves out the commit.
  Differences& of(const std::string& whose, const Build& first, const Build& second);
  /// Leaves out the cells.
  Differences& of(const Plan& first, const Plan& second);
  Differences& of(const TraceFacts& first, const TraceFacts& second);
  Differences& of(const ResolvedParameters& first, const ResolvedParameters& second);
  /// The commits, the compilers and their flags, and the peers.
  Differences& of_software(const Context& first, const Context& second);
  /// Everything but the date, as two halves of one run must have it.
  Differences& of(const Context& first, const Context& second);

  [[nodiscard]] std::string text() const;

 private:
  template <class Value>
  Differences& note(const std::string& name, const Value& first, const Value& second);
};

}  // namespace poolbench::detail
