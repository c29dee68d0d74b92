#include "harness/plan/shards.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/files.hpp"
#include "base/quantities.hpp"
#include "base/sorting.hpp"
#include "harness/analysis/task_size.hpp"

namespace poolbench::detail {
namespace {

// Workloads that one machine must measure. A workload's sizes are paired with each other as its
// pools are, and a task-size curve runs through several workloads.
struct Bundle {
  std::vector<Label> workloads{};
  std::int64_t round_ms = 0;
};

std::vector<Bundle> bundles_of(const Plan& plan) {
  std::map<Label, std::int64_t> round_ms;
  std::map<Label, bool> on_curve;
  for (const PlannedCell& cell : plan.cells) {
    const Label& workload = cell.spec.cell.workload;
    round_ms[workload] += 1 + std::llround(1000 * cell.expected_s);
    on_curve[workload] = cell.spec.phases.throughput && fixed_work_ns(workload, cell.settings);
  }
  const bool has_curve = std::ranges::count_if(on_curve, [](const auto& each) {
                           return each.second;
                         }) >= kLeastCurvePoints;
  std::vector<Bundle> bundles(1);
  for (const PlannedWorkload& workload : plan.workloads) {
    Bundle& bundle =
        has_curve && on_curve[workload.label] ? bundles.front() : bundles.emplace_back();
    bundle.workloads.push_back(workload.label);
    bundle.round_ms += round_ms[workload.label];
  }
  return bundles;
}

}  // namespace

ShardNumber parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos)
    throw UsageError(fmt::format("--shard takes K/N, as in 2/3, not '{}'", text));
  const auto count = parse_integer("the N of --shard K/N", text.substr(slash + 1), 1, kMostShards);
  return {
      static_cast<unsigned>(parse_integer("the K of --shard K/N", text.substr(0, slash), 1, count)),
      static_cast<unsigned>(count)};
}

Plan take_shard(Plan whole, ShardNumber which) {
  std::vector<Bundle> bundles = bundles_of(whole);
  sort_keeping_ties(bundles, [](const Bundle& bundle) { return -bundle.round_ms; });
  // The longest first, each to the shard that has least so far.
  std::vector<std::int64_t> round_ms(which.count);
  std::map<Label, std::size_t> owners;
  for (const Bundle& bundle : bundles) {
    const auto least = std::ranges::min_element(round_ms);
    *least += bundle.round_ms;
    for (const Label& workload : bundle.workloads)
      owners[workload] = 1 + (least - round_ms.begin());
  }

  std::string cells = whole.trace ? whole.trace->fingerprint : "";
  for (const PlannedCell& cell : whole.cells)
    cells += fmt::format("\n{} {}", cell.spec.cell.name(), owners.at(cell.spec.cell.workload));
  Shard& shard = whole.shard.emplace(Shard{which, whole.command, fingerprint({cells})});
  for (const PlannedWorkload& workload : whole.workloads) shard.order.push_back(workload.label);

  std::erase_if(whole.cells, [&](const PlannedCell& cell) {
    return owners.at(cell.spec.cell.workload) != which.number;
  });
  std::erase_if(whole.workloads, [&](const PlannedWorkload& workload) {
    return owners.at(workload.label) != which.number;
  });
  const double share = static_cast<double>(round_ms[which.number - 1]) /
                       std::accumulate(round_ms.begin(), round_ms.end(), 0.0);
  whole.budget = std::chrono::ceil<std::chrono::milliseconds>(whole.budget * share);
  return whole;
}

}  // namespace poolbench::detail
