#include "harness/trial/spec.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <limits>
#include <sstream>

#include <poolbench/pool_types.hpp>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {

Flags spec_flags(const TrialSpec& spec) {
  const char* both = spec.phases.latency ? "throughput,latency" : "throughput";
  Flags flags{{"pool", spec.pool},
              {"workload", spec.workload},
              {"workers", std::to_string(spec.workers)},
              {"phases", spec.phases.throughput ? both : "latency"},
              {"duration", spell_duration(spec.duration)},
              {"seed", std::to_string(spec.seed)},
              {"step-ns", fmt::to_string(spec.step_ns)},
              {"timeout", spell_duration(spec.timeout)}};
  if (spec.rate > 0) flags["rate"] = fmt::to_string(spec.rate);
  if (spec.trace) {
    flags["trace"] = spec.trace->file;
    flags["speed"] = fmt::to_string(spec.trace->speed);
    if (!spec.trace->columns.empty()) flags["columns"] = spec.trace->columns;
  }
  return flags;
}

TrialSpec parse_spec(const Flags& flags) {
  for (const char* needed : {"pool", "workload", "workers"}) {
    if (!flags.contains(needed)) throw UsageError(fmt::format("a trial needs --{}", needed));
  }
  TrialSpec spec{.pool = flags.at("pool"), .workload = flags.at("workload")};
  spec.workers = parse_integer("--workers", flags.at("workers"), 0, kMaxWorkers);
  spec.phases = parse_phases(flags);
  spec.duration = parse_phase_duration(flags).value_or(spec.duration);
  spec.trace = parse_trace_source(flags);
  spec.seed = parse_seed(flags);
  spec.timeout = parse_timeout(flags).value_or(spec.timeout);
  if (const auto* text = find_flag(flags, "rate")) {
    spec.rate = parse_number("--rate", *text, kLeastRate, kMostRate);
  }
  if (const auto* text = find_flag(flags, "step-ns")) {
    spec.step_ns = parse_number("--step-ns", *text, 0, 1e6);
  }
  return spec;
}

std::vector<std::string> split_list(const std::string& flag, const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');) {
    boost::trim(item);
    if (!item.empty()) items.push_back(item);
  }
  if (items.empty()) throw UsageError(flag + " is empty");
  return items;
}

Phases parse_phases(const Flags& flags) {
  const auto* text = find_flag(flags, "phases");
  if (text == nullptr) return {};
  Phases phases{false, false};
  for (const auto& name : split_list("--phases", normalized(*text))) {
    if (name != "throughput" && name != "latency") {
      throw unknown_name("phase", name, {"throughput", "latency"});
    }
    (name == "latency" ? phases.latency : phases.throughput) = true;
  }
  return phases;
}

std::optional<TraceSource> parse_trace_source(const Flags& flags) {
  const auto* columns = find_flag(flags, "columns");
  const auto* speed = find_flag(flags, "speed");
  if (!flags.contains("trace")) {
    if (columns || speed) throw UsageError("--columns and --speed need a --trace");
    return std::nullopt;
  }
  return TraceSource{flags.at("trace"), columns ? *columns : "",
                     speed ? parse_number("--speed", *speed, 0.001, 1e9) : 1};
}

std::optional<std::chrono::nanoseconds> parse_phase_duration(const Flags& flags) {
  const auto* text = find_flag(flags, "duration");
  if (text == nullptr) return std::nullopt;
  return parse_duration("--duration", *text, std::chrono::milliseconds(1));
}

std::optional<std::chrono::nanoseconds> parse_timeout(const Flags& flags) {
  const auto* text = find_flag(flags, "timeout");
  if (text == nullptr) return std::nullopt;
  return parse_duration("--timeout", *text, std::chrono::milliseconds(100),
                        std::chrono::hours(240));
}

std::uint64_t parse_seed(const Flags& flags) {
  const auto* text = find_flag(flags, "seed");
  return text ? parse_integer("--seed", *text, 0, std::numeric_limits<std::int64_t>::max()) : 1;
}

}  // namespace poolbench::detail
