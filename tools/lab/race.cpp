// `make race`: our pools against their peers and their targets, in one interleaved run.
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>
#include <thread>

#include <poolbench/default_workers.hpp>

#include "harness/cli/commands.hpp"
#include "harness/cli/flag_set.hpp"
#include "harness/git/builder.hpp"
#include "harness/machine/context.hpp"
#include "harness/machine/disturbances.hpp"
#include "harness/model/results.hpp"
#include "harness/output/text_table.hpp"
#include "harness/plan/planner.hpp"
#include "harness/pools/registry.hpp"
#include "harness/statistics/quantiles.hpp"
#include "harness/trial/trial.hpp"
#include "tools/lab/race_rows.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

constexpr unsigned kRaceRounds = 21;
// A rival whose throughput is this far behind another's in each of the first rounds is dropped.
constexpr unsigned kHeats = 3;
constexpr double kFarBehind = 0.8;

class Race {
 public:
  Race(std::vector<RaceRow> rows, std::string earlier_release)
      : rows_(std::move(rows)),
        earlier_release_(std::move(earlier_release)),
        planner_({}, default_workers(), calibrate_step().count(), run_own_trial) {}

  void run(unsigned rounds) {
    for (unsigned round = 0; round < rounds; ++round) {
      if (round == kHeats) std::ranges::for_each(rows_, [this](RaceRow& row) { thin_out(row); });
      const std::vector<Entrant> entrants = turns(round);
      fmt::print(stderr, "Round {} of {}: {} trials\n", round + 1, rounds, entrants.size());
      for (const Entrant& entrant : entrants) measure(entrant, round);
    }
  }

  TextTable results(bool& all_reached) const {
    TextTable table{{"work", "metric", "pool", "against", "ours", "theirs", "cores used", "ratio",
                     "95% interval", "target", ""}};
    for (const RaceRow& row : rows_) table.push_back(judge(row, all_reached));
    return table;
  }

 private:
  struct Lane {
    std::vector<TrialRecord> trials;
    std::vector<double> ideals;
  };

  static double sign_of(const RaceRow& row) {
    return row.figure.kind->better == Metric::Better::higher ? 1 : -1;
  }

  // Those that are compared run close together, in an order that changes.
  [[nodiscard]] std::vector<Entrant> turns(unsigned round) const {
    std::mt19937 random(round);
    std::set<Entrant> entered;
    std::vector<Entrant> order;
    for (const RaceRow& row : rows_) {
      const auto before = std::ssize(order);
      if (entered.insert(row.ours).second) order.push_back(row.ours);
      std::ranges::copy_if(row.rivals, std::back_inserter(order),
                           [&](const Entrant& rival) { return entered.insert(rival).second; });
      std::shuffle(order.begin() + before, order.end(), random);
    }
    return order;
  }

  void measure(const Entrant& entrant, unsigned round) {
    TrialSpec spec =
        planner_.cell({entrant.pool, entrant.workload, entrant.workers}, entrant.length).spec;
    spec.phases = {entrant.floods, !entrant.floods};
    spec.seed = round + 1;
    std::vector<std::jthread> hogs;
    while (entrant.setting == Entrant::Setting::beside_hog && hogs.size() < default_workers()) {
      hogs.emplace_back([](const std::stop_token& stop) {
        while (!stop.stop_requested()) compute(10'000);
      });
    }
    Lane& lane = lanes_[entrant];
    const TrialRecord& trial = lane.trials.emplace_back(
        entrant.setting == Entrant::Setting::earlier_release ? run_trial_in(earlier_release_, spec)
                                                             : run_own_trial(spec));
    if (!has_figures(trial.status))
      throw std::runtime_error(spec.cell.name() + ": " + trial.reason);
    // A shared CPU changes speed by the minute, and so does what an ideal pool could do.
    if (std::ranges::any_of(rows_, [&](const RaceRow& row) {
          return row.ours == entrant && row.rivals.empty() && !row.limit;
        })) {
      lane.ideals.push_back(
          ideal_throughput(*planner_.demand(entrant.workload), entrant.workers, default_workers()) *
          spec.step_ns / calibrate_step().count());
    }
  }

  [[nodiscard]] std::vector<double> values(const Entrant& entrant, const Figure& figure) const {
    std::vector<double> each;
    std::ranges::transform(lanes_.at(entrant).trials, std::back_inserter(each), figure.read);
    return each;
  }

  // A pool that ran tasks on their producer had a worker more than the others.
  [[nodiscard]] bool kept_to_its_size(const Entrant& entrant) const {
    return configure_pool(entrant.pool, 1).entry->traits.baseline ||
           std::ranges::none_of(lanes_.at(entrant).trials, [](const TrialRecord& trial) {
             return trial.any(metrics::kRanInline);
           });
  }

  [[nodiscard]] Entrant best_rival(const RaceRow& row) const {
    return std::ranges::max(row.rivals, {}, [&](const Entrant& rival) {
      return std::pair(kept_to_its_size(rival), sign_of(row) * median(values(rival, row.figure)));
    });
  }

  void thin_out(RaceRow& row) const {
    if (row.rivals.empty() || !row.ours.floods) return;
    const std::vector<double> best = values(best_rival(row), row.figure);
    std::erase_if(row.rivals, [&](const Entrant& rival) {
      return std::ranges::equal(values(rival, row.figure), best,
                                [](double own, double top) { return own < kFarBehind * top; });
    });
  }

  // Under a flood that includes the producer.
  [[nodiscard]] std::string cores_used(const Entrant& entrant) const {
    const Figure cores("", metrics::kWorkerCores, [&](const TrialRecord& trial) {
      return entrant.floods ? trial.metrics.at(metrics::kCpuNsPerTask) *
                                  trial.metrics.at(metrics::kTasksPerS) / 1e9
                            : trial.metrics.at(metrics::kWorkerCores);
    });
    return fmt::format("{:.2f}", median(values(entrant, cores)));
  }

  static std::string name_of(const Entrant& entrant) {
    const char* note =
        std::array{"", " (earlier)", " (beside a hog)"}.at(static_cast<int>(entrant.setting));
    if (configure_pool(entrant.pool, 1).entry->traits.baseline) return entrant.pool;
    return fmt::format("{} {}{}", entrant.pool, entrant.workers, note);
  }

  std::vector<std::string> judge(const RaceRow& row, bool& all_reached) const {
    const double sign = sign_of(row);
    const std::vector<double> ours = values(row.ours, row.figure);
    std::string rival = row.limit ? "limit" : "ideal";
    std::string cores = cores_used(row.ours);
    std::vector<double> theirs =
        row.limit ? std::vector(ours.size(), *row.limit) : lanes_.at(row.ours).ideals;
    if (!row.rivals.empty()) {
      const Entrant best = best_rival(row);
      rival = name_of(best);
      cores += " / " + cores_used(best);
      theirs = values(best, row.figure);
    }

    std::vector<double> by_round(ours.size());
    std::ranges::transform(ours, theirs, by_round.begin(), std::divides());
    const Estimate paired = estimate_median(by_round);
    // A limit must hold in every round.
    const double own = row.limit ? std::ranges::max(ours) : median(ours);
    const double ratio = row.limit ? own / *row.limit : median(by_round);
    const auto reaches = [&](double value) {
      return !row.ratio || sign * value >= sign * *row.ratio;
    };
    const int ends_reaching = row.limit
                                  ? (reaches(ratio) ? 2 : 0)
                                  : (reaches(paired.low) ? 1 : 0) + (reaches(paired.high) ? 1 : 0);
    all_reached = all_reached && reaches(ratio);
    return {row.ours.workload,
            row.figure.name,
            name_of(row.ours),
            rival,
            row.figure.kind->show(own),
            row.figure.kind->show(median(theirs)),
            cores,
            fmt::format("{:.2f}{}", ratio, reaches(ratio) ? "" : "*"),
            row.limit ? "worst round" : fmt::format("{:.2f} to {:.2f}", paired.low, paired.high),
            row.ratio ? fmt::format("{} {:g}", sign > 0 ? ">=" : "<=", *row.ratio) : "",
            row.ratio ? std::array{"missed", "undecided", "met"}.at(ends_reaching) : ""};
  }

  std::vector<RaceRow> rows_;
  std::string earlier_release_;
  Planner planner_;
  std::map<Entrant, Lane> lanes_;
};

int run_race(const Flags& flags) {
  const Selection selection = parse_selection(flags);
  const std::string earlier_release =
      find_runners({flags.contains("earlier") ? flags.at("earlier") : ""},
                   {"make build", "build/release/poolbench"})
          .front();
  std::vector<RaceRow> rows = race_rows(default_workers(), !earlier_release.empty());
  const auto leaves_out = [](const std::vector<Label>& chosen, const Label& label) {
    return !chosen.empty() && std::ranges::none_of(chosen, [&](const Label& each) {
      return each.text() == label.text() || each.text() == label.name();
    });
  };
  std::erase_if(rows, [&](const RaceRow& row) {
    return leaves_out(selection.workloads, row.ours.workload) ||
           leaves_out(selection.pools, row.ours.pool);
  });
  if (rows.empty()) throw UsageError("no row of the race has such a pool and workload");
  const unsigned rounds = selection.rounds.value_or(kRaceRounds);
  const Disturbances disturbances;
  Race race(std::move(rows), earlier_release);
  race.run(rounds);

  bool all_reached = true;
  const Context context = this_context();
  fmt::print(
      "{}\n{} rounds on {}, {} usable cores, commit {}.\n"
      "The ratio is the median of each round's, and * marks one short of its target. Its interval\n"
      "decides between met, missed and undecided. The cores used are ours / theirs.\n",
      align_table(race.results(all_reached), 4), rounds, context.machine.cpu_model,
      default_workers(), context.harness.commit);
  for (const PoolEntry& pool : pools().all()) {
    if (!pool.missing_package.empty()) fmt::print("warning: {} was not built\n", pool.name);
  }
  for (const auto& warning : disturbances.warnings()) fmt::print("warning: {}\n", warning);
  return all_reached ? kExitFine : kExitFinding;
}

Action declare_race(CLI::App& app) {
  const FlagSet flags(
      app,
      std::to_array<FlagHelp>(
          {{"rounds", "N", "21 by default"},
           {"pools", "LIST", "Only these pools' rows"},
           {"workloads", "LIST", "Only these rows"},
           {"earlier", "EXE", "An earlier release, as a file or git:REF, to race its forks"}}));
  return [flags] { return run_race(flags.values()); };
}

const bool kRaceAdded =
    add_command({"race", 31, "Race our pools against their peers", declare_race});

}  // namespace
}  // namespace poolbench::detail
