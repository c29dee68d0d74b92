#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "harness/model/cell_key.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {

struct TraceSource {
  std::string file;
  std::string columns;  ///< As typed after --columns, or empty.
  double speed = 1;     ///< Divides the gaps between arrivals.
};

struct Phases {
  bool throughput = true;
  bool latency = true;
};

/// Everything that decides what one trial measures.
struct TrialSpec {
  CellKey cell{};
  ArrivalDefaults arrivals{};
  Phases phases{};
  std::chrono::nanoseconds duration = std::chrono::milliseconds(200);
  double rate = 0;  ///< Replaces the workload's own, unless it is 0.
  std::optional<TraceSource> trace{};
  std::uint64_t seed = 1;
  double step_ns = 0;  ///< If 0, the trial calibrates for itself.
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);
  std::optional<std::chrono::nanoseconds> latency_duration{};  ///< If it differs from `duration`.
  bool witness = false;  ///< Whether the latency phase watches for stalls of the host.
};

}  // namespace poolbench::detail
