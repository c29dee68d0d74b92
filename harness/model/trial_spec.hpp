#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "harness/model/cell_key.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {

enum class TraceFormat { csv, nginx, otlp, chrome };
inline constexpr std::array kTraceFormatNames{"csv", "nginx", "otlp", "chrome"};

/// What is kept of a source once it has been read: a pipe cannot be read again, and a large log
/// should not be.
struct TraceCopy {
  Descriptor file{};   ///< In memory, and inherited by child processes.
  std::string path{};  ///< By which they open it. Empty until the source has been read.
  std::vector<std::string> warnings{};
};

struct TraceSource {
  std::string file;                     ///< "-" for the standard input.
  std::string columns;                  ///< As typed after --columns, or empty.
  double speed = 1;                     ///< Divides the gaps between arrivals.
  std::optional<TraceFormat> format{};  ///< If absent, the file's name decides.
  std::string log_format{};
  std::string span{};
  std::optional<double> cpu_share{};  ///< Of the time that the source does not account for.
  std::optional<bool> spread{};       ///< If absent, rounded clock times are, and offsets are not.
  std::uint64_t seed = 1;             ///< For spreading.
  /// Shared by the copies of this value, which may differ only in speed. Null to keep no copy.
  std::shared_ptr<TraceCopy> copy = std::make_shared<TraceCopy>();

  [[nodiscard]] bool has_copy() const { return copy && !copy->path.empty(); }
  /// The same tasks, from the copy if there is one. A runner of any release can read that.
  [[nodiscard]] TraceSource for_child() const {
    return has_copy() ? TraceSource{.file = copy->path, .speed = speed, .copy = nullptr} : *this;
  }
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
