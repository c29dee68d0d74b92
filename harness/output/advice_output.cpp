#include "harness/output/advice_output.hpp"

#include <fmt/format.h>

#include "base/quantities.hpp"
#include "harness/output/text_table.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {
namespace {

std::string show_headroom(const Advice& advice, const Sizing& sizing) {
  return fmt::format("{}{}/s", sizing.headroom_is_open ? "over " : "",
                     show_count(sizing.headroom * advice.offered_per_s));
}

std::string why_nothing(const Advice& advice) {
  return advice.obstacle.empty() ? advice.pools.front().sizing.reason : advice.obstacle;
}

std::string why_best(const Advice& advice) {
  std::vector<std::string> close;
  std::size_t others = 0;
  for (const PoolAdvice& each : advice.pools) {
    if (&each == advice.best() || each.rank == 0) continue;
    ++others;
    if (each.rank == 1) close.push_back(each.pool);
  }
  const std::string size = "That is the fewest with which it meets the budget";
  if (others == 0) return size + (advice.pools.size() > 1 ? ", and no other pool meets it." : ".");
  if (close.empty()) return size + ", and it uses the least CPU of the pools that do.";
  return fmt::format("{}; its CPU use could not be told from that of {}.", size,
                     list_in_words(close));
}

}  // namespace

std::string advice_text(const Advice& advice) {
  std::string text = fmt::format("P99 within {} for {} at {}/s\n\n", show_ns(advice.budget_ns),
                                 advice.workload, show_count(advice.offered_per_s));
  TextTable table{
      {"rank", "pool", "workers", "quiet P99", "raw P99", "CPU cores", "meets it up to", "tasks"}};
  std::string misses;
  for (const auto& [pool, sizing, rank] : advice.pools) {
    if (!sizing.workers) {
      misses += fmt::format("  {}: {}\n", pool, sizing.reason);
      continue;
    }
    table.push_back({std::to_string(rank), pool, std::to_string(*sizing.workers),
                     sizing.p99_quiet_ns ? show_ns(sizing.p99_quiet_ns->median) : "none",
                     show_ns(sizing.p99_ns.median),
                     fmt::format("{:.3f}", sizing.worker_cores.median),
                     show_headroom(advice, sizing), std::to_string(sizing.samples)});
  }
  if (table.size() > 1) text += align_table(table, 2) + "\n";
  if (!misses.empty()) text += misses + "\n";
  const PoolAdvice* best = advice.best();
  if (best == nullptr) {
    return text + fmt::format("Nothing meets the budget{}.\n",
                              advice.obstacle.empty() ? "" : ": " + advice.obstacle);
  }
  return text + fmt::format("Use {} with {}. {}\n", best->pool,
                            counted(*best->sizing.workers, "worker"), why_best(advice));
}

std::string advice_json(const Advice& advice) {
  Json json{{"format", 1},
            {"budget_ns", advice.budget_ns},
            {"workload", advice.workload},
            {"offered_per_s", advice.offered_per_s},
            {"machine", fmt::format("{}, {} usable cores", advice.machine.cpu_model,
                                    advice.machine.usable_cores)},
            {"warnings", advice.warnings},
            {"best", nullptr},
            {"pools", Json::array()}};
  if (const PoolAdvice* best = advice.best()) {
    json["best"] = {{"pool", best->pool}, {"workers", *best->sizing.workers}};
    json["why"] = why_best(advice);
  } else {
    json["reason"] = why_nothing(advice);
  }
  for (const auto& [pool, sizing, rank] : advice.pools) {
    Json& entry = json["pools"].emplace_back(
        Json{{"pool", pool}, {"workers", nullptr}, {"curve", Json::array()}});
    if (!sizing.workers) {
      entry["reason"] = sizing.reason;
      continue;
    }
    entry.update({{"workers", *sizing.workers},
                  {"rank", rank},
                  {"p99_ns", sizing.p99_ns},
                  {"worker_cores", sizing.worker_cores},
                  {"samples", sizing.samples},
                  {"headroom_per_s", sizing.headroom * advice.offered_per_s}});
    if (sizing.p99_quiet_ns) entry["p99_quiet_ns"] = *sizing.p99_quiet_ns;
    for (const auto& [scale, p99, quiet] : sizing.curve) {
      entry["curve"].push_back({{"offered_per_s", scale * advice.offered_per_s},
                                {"p99_ns", or_null(p99)},
                                {"p99_quiet_ns", or_null(quiet)}});
    }
  }
  return json_text(json, 2) + '\n';
}

}  // namespace poolbench::detail
