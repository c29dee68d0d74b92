#include "harness/advise/sizing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/quantities.hpp"

namespace poolbench::detail {
namespace {

constexpr double kUnmet = std::numeric_limits<double>::infinity();

// Ends the search for a pool.
struct Dismissal {
  std::string reason;
};

LoadPoint point_of(const TrialRecord& trial, double scale = 1) {
  if (trial.status != Status::ok || trial.shed() || trial.samples == 0) return {scale, {}};
  const double* quiet = trial.metrics.find(metrics::kP99QuietNs);
  return {scale, trial.metrics.at(metrics::kP99Ns), quiet ? std::optional(*quiet) : std::nullopt};
}

// What is held against the budget. Stalls of the measuring host are no reason for more workers.
double usable_p99(const LoadPoint& point) {
  return std::min(point.p99_ns.value_or(kUnmet), point.p99_quiet_ns.value_or(kUnmet));
}

double usable_p99(const TrialRecord& trial) { return usable_p99(point_of(trial)); }

// Sizes are handled by their place in the task's list.
class SizeSearch {
 public:
  // Searches at `scale` times the offered load.
  SizeSearch(const SizingTask& task, const SizeTrial& run_trial, double scale)
      : task_(task), run_trial_(run_trial), scale_(scale) {}

  Sizing run() {
    const std::optional<std::size_t> pick = find_pick();
    if (!pick) throw Dismissal{explain_miss()};
    Sizing sizing = confirmed_;
    measure_headroom(*pick, sizing);
    sizing.workers_with_headroom =
        sizing.headroom >= task_.headroom.scale() ? sizing.workers : find_roomier(*pick);
    return sizing;
  }

 private:
  std::optional<std::size_t> find_pick() {
    const std::optional<std::size_t> promising = find_promising();
    return promising ? confirm_from(*promising) : std::nullopt;
  }

  std::optional<unsigned> find_roomier(std::size_t too_small) {
    SizingTask larger = task_;
    larger.sizes.erase(larger.sizes.begin(),
                       larger.sizes.begin() + static_cast<std::ptrdiff_t>(too_small) + 1);
    if (larger.sizes.empty()) return std::nullopt;
    const auto pick = SizeSearch(larger, run_trial_, task_.headroom.scale()).find_pick();
    return pick ? std::optional(larger.sizes[*pick]) : std::nullopt;
  }

  TrialRecord trial(std::size_t place, double scale, TrialLength length) {
    TrialRecord result = run_trial_(task_.sizes[place], scale, length);
    if (!has_figures(result.status)) {
      throw Dismissal{fmt::format("a trial with {} ended as {}: {}",
                                  counted(task_.sizes[place], "worker"), name_of(result.status),
                                  result.reason)};
    }
    if (scale == scale_) seen_.emplace_back(place, result);
    return result;
  }

  // One stall can spoil a short trial, so a near miss gets a second chance.
  LoadPoint screen(std::size_t place, double scale) {
    const LoadPoint first = point_of(trial(place, scale, TrialLength::screening), scale);
    if (usable_p99(first) <= task_.budget_ns || usable_p99(first) > 3 * task_.budget_ns)
      return first;
    const LoadPoint second = point_of(trial(place, scale, TrialLength::screening), scale);
    return usable_p99(first) < usable_p99(second) ? first : second;
  }

  bool passes_screen(std::size_t place) {
    if (!screened_.contains(place)) screened_[place] = usable_p99(screen(place, scale_));
    return screened_[place] <= task_.budget_ns;
  }

  [[nodiscard]] std::size_t best_screened() const {
    return std::ranges::min_element(screened_, {}, [](const auto& each) { return each.second; })
        ->first;
  }

  // Ever larger steps, until a size passes or more workers have stopped helping.
  void gallop() {
    constexpr int kFruitlessSteps = 3;
    const std::size_t last = task_.sizes.size() - 1;
    const unsigned hopeless = std::max(256U, 16 * task_.sizes.front());
    double best = kUnmet;
    int fruitless = 0;
    std::size_t step = std::max(1U, task_.sizes.front() / 10);
    for (std::size_t place = 0; !passes_screen(place) && place < last; step *= 2) {
      if (tasks_too_long()) return;
      const double p99 = screened_[place];
      fruitless = best == kUnmet || p99 < 0.95 * best ? 0 : fruitless + 1;
      best = std::min(best, p99);
      if (fruitless == kFruitlessSteps || (best == kUnmet && task_.sizes[place] >= hopeless))
        return;
      place = std::min(step, last);
    }
  }

  // P99 falls and then rises again, so the gallop may have jumped over the sizes that pass.
  void explore_valley() {
    for (int round = 0; round < 4 && !tasks_too_long(); ++round) {
      const auto best = screened_.find(best_screened());
      if (best->second <= task_.budget_ns || best->second > 4 * task_.budget_ns) return;
      const std::size_t place = best->first;
      const std::size_t below = best == screened_.begin() ? place : std::prev(best)->first;
      const std::size_t above = std::next(best) == screened_.end() ? place : std::next(best)->first;
      if (!passes_screen((below + place + 1) / 2)) passes_screen((place + above) / 2);
    }
  }

  std::optional<std::size_t> find_promising() {
    gallop();
    explore_valley();
    const auto first_pass = std::ranges::find_if(
        screened_, [&](const auto& each) { return each.second <= task_.budget_ns; });
    if (first_pass == screened_.end()) return std::nullopt;
    std::size_t passing = first_pass->first;
    if (first_pass == screened_.begin()) return passing;
    for (std::size_t failing = std::prev(first_pass)->first; passing - failing > 1;) {
      const std::size_t middle = (failing + passing) / 2;
      (passes_screen(middle) ? passing : failing) = middle;
    }
    return passing;
  }

  // Two long trials that agree decide. If they split, the geometric mean of three does.
  bool confirm(std::size_t place, double scale) {
    std::vector<double> p99s;
    std::vector<double> raw;
    std::vector<double> quiet;
    std::vector<double> cores;
    Sizing sizing{.workers = task_.sizes[place]};
    const auto misses = [&] {
      return std::ranges::count_if(p99s, [&](double p99) { return p99 > task_.budget_ns; });
    };
    while (p99s.size() < 2 || (p99s.size() == 2 && misses() == 1)) {
      const TrialRecord result = trial(place, scale, TrialLength::confirming);
      if (usable_p99(result) == kUnmet) return false;
      p99s.push_back(usable_p99(result));
      raw.push_back(result.metrics.at(metrics::kP99Ns));
      if (const double* value = result.metrics.find(metrics::kP99QuietNs)) quiet.push_back(*value);
      cores.push_back(result.metrics.at(metrics::kWorkerCores));
      sizing.samples += result.samples;
    }
    if (misses() > 1) return false;
    if (misses() == 1 && std::cbrt(p99s[0] * p99s[1] * p99s[2]) > task_.budget_ns) return false;
    sizing.p99_ns = estimate_median(raw);
    if (!quiet.empty()) sizing.p99_quiet_ns = estimate_median(quiet);
    sizing.worker_cores = estimate_median(cores);
    confirmed_ = sizing;
    points_[scale] = {scale, sizing.p99_ns.median};
    if (sizing.p99_quiet_ns) points_[scale].p99_quiet_ns = sizing.p99_quiet_ns->median;
    return true;
  }

  // A pick's figures are those at the offered load, so with headroom it must pass there too.
  bool confirm(std::size_t place) {
    missed_offered_load_ = false;
    if (!confirm(place, scale_)) return false;
    missed_offered_load_ = task_.headroom.required_scale() > 1 && !confirm(place, 1);
    return !missed_offered_load_;
  }

  std::optional<std::size_t> confirm_from(std::size_t promising) {
    std::size_t place = promising;
    const std::size_t step = std::max(1U, task_.sizes[place] / 16);
    for (std::size_t attempt = 1; !confirm(place); ++attempt) {
      if (attempt == 5 || place + 1 == task_.sizes.size()) return std::nullopt;
      place = std::min(place + step * (attempt < 3 ? 1 : 2), task_.sizes.size() - 1);
    }
    return place;
  }

  void measure_headroom(std::size_t place, Sizing& sizing) {
    constexpr double kHighestScale = 64;
    const auto meets = [&](double scale) {
      return usable_p99(points_[scale] = screen(place, scale)) <= task_.budget_ns;
    };
    for (const double scale : {kLowestScale, 0.75}) {
      points_[scale] = point_of(trial(place, scale, TrialLength::screening), scale);
    }
    double passing = sizing.headroom = scale_;
    double failing = task_.headroom.required ? 1.25 * scale_ : task_.headroom.scale();
    while (passing < kHighestScale && meets(failing)) {
      passing = failing;
      failing = std::ceil(failing) * (failing < 2 ? 1 : 2);
    }
    sizing.headroom_is_open = passing >= kHighestScale;
    while (!sizing.headroom_is_open && failing > 1.06 * passing) {
      const double middle = std::sqrt(passing * failing);
      (meets(middle) ? passing : failing) = middle;
    }
    // Short trials flatter a pool near its limit, so the figure that is quoted gets a long one.
    for (auto point = points_.find(passing); point->first > scale_; --point) {
      point->second = point_of(trial(place, point->first, TrialLength::confirming), point->first);
      if (usable_p99(point->second) > task_.budget_ns) continue;
      sizing.headroom = point->first;
      break;
    }
    sizing.headroom_is_open = sizing.headroom >= kHighestScale;
    for (const auto& [scale, point] : points_) sizing.curve.push_back(point);
  }

  [[nodiscard]] double least_service_p99() const {
    double least = kUnmet;
    for (const auto& [place, result] : seen_) {
      if (result.samples > 0) least = std::min(least, result.metrics.at(metrics::kServiceP99Ns));
    }
    return least;
  }

  [[nodiscard]] bool tasks_too_long() const {
    const double service = least_service_p99();
    return !task_.tasks_fit && seen_.size() > 1 && service != kUnmet && service > task_.budget_ns;
  }

  [[nodiscard]] std::string explain_miss() const {
    if (missed_offered_load_)
      return "it met the budget only with the headroom, not at the load itself";
    if (tasks_too_long()) {
      return fmt::format("the tasks alone take longer: their P99 is {}",
                         show_ns(least_service_p99()));
    }
    const auto& [place, best] = *std::ranges::min_element(
        seen_, {}, [](const auto& each) { return usable_p99(each.second); });
    const double p99 = usable_p99(best);
    // A short trial may shed nothing, and then looks like the best.
    const std::size_t from = p99 == kUnmet ? seen_.back().first : place;
    const auto shedding = std::ranges::find_if(seen_.rbegin(), seen_.rend(), [&](const auto& each) {
      return each.first >= from && each.second.shed();
    });
    if (shedding != seen_.rend()) {
      return fmt::format("it shed tasks, even with {}; enlarge its queue",
                         counted(task_.sizes[shedding->first], "worker"));
    }
    if (p99 == kUnmet)
      return "it was overloaded at every size: the cores are saturated, or the pool is too slow";
    const std::string closest =
        fmt::format("{} with {}", show_ns(p99), counted(task_.sizes[place], "worker"));
    if (p99 <= task_.budget_ns) {
      return fmt::format("one trial reached {}, but others did not: the host is too noisy",
                         closest);
    }
    const double steady = best.metrics.at(metrics::kP99SteadyNs);
    const bool suspect = steady <= task_.budget_ns ||
                         best.metrics.at(metrics::kLagP99Ns) > task_.budget_ns / 2 ||
                         best.metrics.at(metrics::kServiceP99Ns) > task_.budget_ns;
    // A miss in quiet times is not the host's doing.
    if (suspect && !best.metrics.find(metrics::kP99QuietNs)) {
      return fmt::format("the host is too noisy: at best {}, of which the generator was {} late",
                         closest, show_ns(best.metrics.at(metrics::kLagP99Ns)));
    }
    return fmt::format("its best P99 was {}, and more workers did not help", closest);
  }

  const SizingTask& task_;
  const SizeTrial& run_trial_;
  const double scale_;
  std::map<std::size_t, double> screened_;
  std::map<double, LoadPoint> points_;
  Sizing confirmed_;
  bool missed_offered_load_ = false;
  std::vector<std::pair<std::size_t, TrialRecord>> seen_;  // At scale_.
};

}  // namespace

Sizing size_pool(const SizingTask& task, const SizeTrial& run_trial) {
  try {
    return SizeSearch(task, run_trial, task.headroom.required_scale()).run();
  } catch (const Dismissal& dismissal) {
    return {.reason = dismissal.reason};
  }
}

}  // namespace poolbench::detail
