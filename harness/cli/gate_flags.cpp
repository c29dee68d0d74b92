#include "harness/cli/gate_flags.hpp"

#include <fmt/format.h>

#include "base/quantities.hpp"

namespace poolbench::detail {
namespace {

void apply_margin(std::vector<GatedMetric>& gated, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) {
    throw UsageError(
        fmt::format("--margin takes METRIC=PERCENT, as in tasks_per_s=5%, not '{}'", setting));
  }
  const Metric& metric = find_metric(setting.substr(0, equals));
  // A margin for steady P99 alone has always been enough to gate on it.
  for (GatedMetric& each : gated) {
    if (each.fallback == &metric) each = gate_on(metric);
  }
  const auto found = std::ranges::find(gated, &metric, &GatedMetric::metric);
  if (found == gated.end()) {
    throw UsageError(fmt::format("{} has a --margin but is not among the --metrics", metric.name));
  }
  found->margin = parse_percent("--margin", setting.substr(equals + 1),
                                metric.better == Metric::Better::higher ? 99 : 10'000);
}

}  // namespace

std::vector<GatedMetric> parse_gated_metrics(const Flags& flags) {
  std::vector<GatedMetric> gated{gate_on(metrics::kTasksPerS), gate_on(metrics::kP99QuietNs)};
  gated.back().fallback = &metrics::kP99SteadyNs;
  if (const auto* names = find_flag(flags, "metrics")) {
    gated.clear();
    for (const auto& name : split_list("--metrics", *names)) {
      const Metric& metric = find_metric(name);
      if (std::ranges::count(gated, &metric, &GatedMetric::metric) == 0)
        gated.push_back(gate_on(metric));
    }
  }
  if (const auto* margins = find_flag(flags, "margin")) {
    for (const auto& setting : split_list("--margin", *margins)) apply_margin(gated, setting);
  }
  return gated;
}

}  // namespace poolbench::detail
