#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/trace/trace.hpp"
#include "harness/trial/flags.hpp"

namespace poolbench::detail {

/// Raised whenever a trial's flags, its report or its way of measuring changes, so that `compare`
/// never mistakes such a change for one in the pool.
inline constexpr int kTrialProtocol = 1;

struct Phases {
  bool throughput = true;
  bool latency = true;
};

/// Everything that decides what one trial measures.
struct TrialSpec {
  std::string pool;
  std::string workload;
  unsigned workers = 1;  ///< 0 for a baseline.
  Phases phases{};
  std::chrono::nanoseconds duration = std::chrono::milliseconds(200);
  double rate = 0;  ///< Replaces the workload's own, unless it is 0.
  std::optional<TraceSource> trace{};
  std::uint64_t seed = 1;
  double step_ns = 0;  ///< If 0, the trial calibrates for itself.
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);
};

/// The flags of `poolbench trial`.
Flags spec_flags(const TrialSpec& spec);
TrialSpec parse_spec(const Flags& flags);

// Flags that a trial and a selection have in common. All throw UsageError.

/// The items of a comma-separated list, trimmed. There is at least one.
std::vector<std::string> split_list(const std::string& flag, const std::string& text);
Phases parse_phases(const Flags& flags);
std::optional<TraceSource> parse_trace_source(const Flags& flags);
std::optional<std::chrono::nanoseconds> parse_phase_duration(const Flags& flags);
std::optional<std::chrono::nanoseconds> parse_timeout(const Flags& flags);
std::uint64_t parse_seed(const Flags& flags);

}  // namespace poolbench::detail
