// What the user chose to measure. Whatever is empty is left to the command's defaults.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/trial/spec.hpp"

namespace poolbench::detail {

struct FlagHelp {
  const char* name;
  const char* value;
  const char* help;
};

inline constexpr auto kSelectionFlags = std::to_array<FlagHelp>({
    {"pools", "LIST", "Pools, as in mutex,elastic:core=2:queue=64"},
    {"workloads", "LIST", "Workloads, as in spin:work=1us,sleep:wait=2ms"},
    {"threads", "LIST", "Worker counts, as in 1,2,4"},
    {"rounds", "N", "Trials of each cell"},
    {"duration", "DURATION", "Length of each phase, as in 200ms"},
    {"phases", "LIST", "throughput, latency or both"},
    {"rate", "PER_SECOND", "Arrivals a second in the latency phase"},
    {"load", "FRACTION", "Instead of a rate, this share of the ideal capacity"},
    {"arrivals", "NAME", "poisson, steady or burst"},
    {"producers", "N", "Threads that post"},
    {"trace", "FILE", "Replay the arrivals in a CSV file"},
    {"columns", "MAP", "The trace's columns, as in arrival=TIME,wait=Tokens:20us"},
    {"speed", "X", "Replay this many times faster"},
    {"seed", "N", "Decides arrivals, task lengths and the order of trials"},
    {"timeout", "DURATION", "Time limit of one trial"},
});

inline constexpr unsigned kMostRounds = 1000;

struct Selection {
  std::vector<std::string> pools{};
  std::vector<std::string> workloads{};
  std::vector<unsigned> threads{};  ///< Ascending.
  std::optional<unsigned> rounds{};
  std::optional<std::chrono::nanoseconds> duration{};
  Phases phases{};
  double load = 0;
  /// `rate`, `arrivals` and `producers`, for workloads that do not set their own.
  Flags workload_defaults{};
  std::optional<TraceSource> trace{};
  std::uint64_t seed = 1;
  std::optional<std::chrono::nanoseconds> timeout{};
};

/// Throws UsageError.
Selection parse_selection(const Flags& flags);

}  // namespace poolbench::detail
