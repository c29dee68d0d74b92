#include "harness/sweep/selection.hpp"

#include <fmt/core.h>

#include <set>

#include <poolbench/pool_types.hpp>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {
namespace {

void refuse_together(const Flags& flags, const char* first, const char* second) {
  if (flags.contains(first) && flags.contains(second)) {
    throw UsageError(fmt::format("--{} and --{} cannot be used together", first, second));
  }
}

Flags parse_workload_defaults(const Flags& flags) {
  Flags defaults;
  if (const auto* text = find_flag(flags, "rate")) {
    defaults["rate"] = fmt::format("{}", parse_number("--rate", *text, kLeastRate, kMostRate));
  }
  if (const auto* text = find_flag(flags, "producers")) {
    defaults["producers"] = std::to_string(parse_integer("--producers", *text, 1, kMostProducers));
  }
  if (const auto* text = find_flag(flags, "arrivals")) {
    const std::vector<std::string> known{"poisson", "steady", "burst"};
    const std::string& name = defaults["arrivals"] = normalized(*text);
    if (std::count(known.begin(), known.end(), name) == 0) {
      throw unknown_name("--arrivals", *text, known);
    }
  }
  return defaults;
}

}  // namespace

Selection parse_selection(const Flags& flags) {
  refuse_together(flags, "rate", "load");
  for (const char* timing : {"rate", "load", "arrivals"}) refuse_together(flags, "trace", timing);

  Selection selection;
  if (const auto* text = find_flag(flags, "pools")) selection.pools = split_list("--pools", *text);
  if (const auto* text = find_flag(flags, "workloads")) {
    selection.workloads = split_list("--workloads", *text);
  }
  if (const auto* text = find_flag(flags, "threads")) {
    std::set<unsigned> counts;
    for (const auto& item : split_list("--threads", *text)) {
      counts.insert(parse_integer("--threads", item, 1, kMaxWorkers));
    }
    selection.threads.assign(counts.begin(), counts.end());
  }
  if (const auto* text = find_flag(flags, "rounds")) {
    selection.rounds = parse_integer("--rounds", *text, 1, kMostRounds);
  }
  if (const auto* text = find_flag(flags, "load")) {
    selection.load = parse_number("--load", *text, 0.001, 10);
  }
  selection.duration = parse_phase_duration(flags);
  selection.phases = parse_phases(flags);
  selection.workload_defaults = parse_workload_defaults(flags);
  selection.trace = parse_trace_source(flags);
  selection.seed = parse_seed(flags);
  selection.timeout = parse_timeout(flags);
  return selection;
}

}  // namespace poolbench::detail
