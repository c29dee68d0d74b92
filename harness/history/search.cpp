#include "harness/history/search.hpp"

#include <fmt/format.h>

#include <set>

#include "base/clocks.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "harness/analysis/evidence.hpp"
#include "harness/compare/paired.hpp"

namespace poolbench::detail {
namespace {

// Tries the builds from `first` to `last` that are within `reach` of `wanted`, the nearest first.
std::optional<std::size_t> prepare_near(std::size_t wanted, std::size_t reach, std::size_t first,
                                        std::size_t last, const Prepare& prepare) {
  for (std::size_t away = 0; away <= reach; ++away) {
    if (wanted >= first + away && prepare(wanted - away)) return wanted - away;
    if (away > 0 && wanted + away <= last && prepare(wanted + away)) return wanted + away;
  }
  return std::nullopt;
}

struct SpanKey {
  std::size_t from;
  std::size_t to;
  std::size_t metric;

  auto operator<=>(const SpanKey&) const = default;
};

// The gate's question, about two of the builds.
struct Span {
  enum class Stage { confirming, weighing, closed };  // In order of urgency.

  Evidence evidence;
  bool is_late;  // Whether it came up after the first round.
  Stage stage = Stage::weighing;
  unsigned taken = 0;
  std::size_t look = 0;
  bool suspect = false;  // Probably beyond the margin, which is reason enough to split it.

  [[nodiscard]] Verdict verdict() const { return evidence.row().verdict; }
};

struct Point {
  std::vector<Evidence> against_oldest{};
  std::string failure{};
  unsigned rounds = 0;
  unsigned shed_streak = 0;
};

class CellSearch {
 public:
  CellSearch(const HistorySearch& search, const PlannedCell& cell,
             std::optional<std::chrono::nanoseconds> budget, History& history)
      : search_(search),
        cell_(cell),
        budget_(budget),
        history_(history),
        metrics_(metrics_of(cell.spec, search.metrics)) {}

  void run(const std::vector<std::size_t>& builds) {
    if (metrics_.empty()) return;
    for (const std::size_t build : builds) add_point(build);
    search_.announce(points_.size(), allowance());
    while (points_.begin()->second.failure.empty()) {
      if (spent() < allowance() && bisect()) {
        search_.announce(points_.size(), allowance() - spent());
      } else if (const auto due = most_urgent(); !due.empty()) {
        run_round(due);
        look_at_spans();
      } else {
        return report();
      }
    }
    history_.gate.rows.push_back({.cell = cell_.spec.cell,
                                  .verdict = Verdict::invalid,
                                  .reason = "the oldest build " + points_.begin()->second.failure});
  }

 private:
  [[nodiscard]] std::chrono::nanoseconds spent() const { return search_.clock() - start_; }

  [[nodiscard]] std::chrono::nanoseconds allowance() const {
    if (budget_) return *budget_;
    const double trials = search_.pairs ? 4.0 * (*search_.pairs + kConfirmingLooks.back()) : 40;
    const double each_s = std::max(to_seconds(kBudgetPerCell) / 2, trials * cell_.expected_s);
    return from_seconds(each_s * static_cast<double>(points_.size()));
  }

  void add_point(std::size_t build) {
    for (const GatedMetric& gated : metrics_)
      points_[build].against_oldest.emplace_back(cell_.spec.cell, gated);
  }

  Span& span(const SpanKey& key) {
    return spans_.try_emplace(key, Span{{cell_.spec.cell, metrics_[key.metric]}, rounds_ > 0})
        .first->second;
  }

  // From each build that works to the next.
  [[nodiscard]] std::vector<SpanKey> links(std::size_t metric) const {
    std::vector<SpanKey> keys;
    std::size_t from = points_.begin()->first;
    for (const auto& [build, point] : points_) {
      if (build > from && point.failure.empty())
        keys.push_back({std::exchange(from, build), build, metric});
    }
    return keys;
  }

  // The longest spans that hold no step.
  std::vector<SpanKey> stretches(std::size_t metric) {
    std::vector<SpanKey> keys;
    for (const SpanKey& link : links(metric)) {
      if (span(link).verdict() == Verdict::regression) continue;
      if (keys.empty() || keys.back().to != link.from) keys.push_back(link);
      keys.back().to = link.to;
    }
    return keys;
  }

  std::set<SpanKey> questions(std::size_t metric) {
    const std::vector<SpanKey> all = links(metric);
    std::set<SpanKey> keys(all.begin(), all.end());
    for (const SpanKey& stretch : stretches(metric)) keys.insert(stretch);
    if (!all.empty()) keys.insert({all.front().from, all.back().to, metric});
    return keys;
  }

  // From a build that works to the next, where that one fails.
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> breaks() const {
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (auto from = points_.begin(), to = std::next(from); to != points_.end(); from = to++) {
      if (from->second.failure.empty() && !to->second.failure.empty())
        found.emplace_back(from->first, to->first);
    }
    return found;
  }

  bool split(std::size_t from, std::size_t to) {
    if (to == from + 1 || unsplittable_.contains({from, to})) return false;
    const auto middle = prepare_near((from + to) / 2, to - from, from + 1, to - 1, [&](auto build) {
      return !points_.contains(build) && search_.prepare(build);
    });
    middle ? add_point(*middle) : void(unsplittable_.emplace(from, to));
    return middle.has_value();
  }

  bool bisect() {
    for (const auto& [from, to] : breaks()) {
      const bool is_proven = points_.at(from).rounds >= std::min(kSheddingStreak, looks_.front());
      if (is_proven && split(from, to)) return true;
    }
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
      for (const SpanKey& link : links(metric)) {
        if (span(link).suspect && split(link.from, link.to)) return true;
      }
    }
    return false;
  }

  // The end of the time is kept for what bisecting brings up, and the very end for confirming.
  [[nodiscard]] bool is_out_of_time(const Span& each) const {
    const int tenths = each.stage == Span::Stage::confirming ? 10 : each.is_late ? 9 : 6;
    return spent() >= allowance() / 10 * tenths;
  }

  std::vector<SpanKey> most_urgent() {
    std::map<std::pair<Span::Stage, std::size_t>, std::vector<SpanKey>> by_urgency;
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
      for (const SpanKey& key : questions(metric)) {
        const Span& each = span(key);
        if (each.stage != Span::Stage::closed) by_urgency[{each.stage, each.look}].push_back(key);
      }
    }
    return by_urgency.empty() ? std::vector<SpanKey>() : by_urgency.begin()->second;
  }

  void run_round(const std::vector<SpanKey>& due) {
    TrialSpec spec = cell_.spec;
    spec.seed = round_seed(cell_.spec.seed, rounds_);
    spec.phases = {false, false};
    const std::size_t oldest = points_.begin()->first;
    std::set<std::size_t> entrants{oldest};
    for (const SpanKey& key : due) {
      entrants.insert({key.from, key.to});
      add_phases(spec.phases, *metrics_[key.metric].metric, cell_.spec.phases);
    }
    for (const GatedMetric& gated : metrics_) spec.witness |= metrics::needs_witness(*gated.metric);

    const std::vector builds(entrants.begin(), entrants.end());
    std::map<std::size_t, TrialRecord> trials;
    for (const std::size_t turn : shuffled(builds.size(), draw(~cell_.spec.seed, rounds_++)))
      trials[builds[turn]] = search_.measure(builds[turn], spec);

    for (const auto& [build, trial] : trials) note_trial(points_.at(build), trial, trials[oldest]);
    for (const SpanKey& key : due) {
      if (!points_.at(key.from).failure.empty() || !points_.at(key.to).failure.empty()) continue;
      span(key).evidence.add(trials[key.from], trials[key.to]);
      ++span(key).taken;
    }
  }

  static void note_trial(Point& point, const TrialRecord& trial, const TrialRecord& oldest) {
    ++point.rounds;
    point.shed_streak = trial.shed() && !oldest.shed() ? point.shed_streak + 1 : 0;
    if (point.shed_streak == kSheddingStreak) point.failure = "sheds tasks";
    if (!has_figures(trial.status))
      point.failure = fmt::format("failed ({}: {})", name_of(trial.status), trial.reason);
    if (!point.failure.empty() || !has_figures(oldest.status)) return;
    for (Evidence& evidence : point.against_oldest) evidence.add(oldest, trial);
  }

  void look_at_spans() {
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
      const std::set<SpanKey> keys = questions(metric);
      const double risk = kGateRisk / static_cast<double>(search_.cells * search_.metrics.size() *
                                                          looks_.size() * keys.size());
      for (const SpanKey& key : keys) look_at(span(key), risk);
    }
  }

  void look_at(Span& each, double risk) const {
    if (each.stage == Span::Stage::closed) return;
    const bool confirming = each.stage == Span::Stage::confirming;
    const auto looks = confirming ? std::span<const unsigned>(kConfirmingLooks) : looks_;
    const bool is_last = is_out_of_time(each);
    if (each.taken < looks[each.look] && !is_last) return;
    const bool decided = confirming       ? each.evidence.confirm()
                         : each.taken > 0 ? each.evidence.weigh(risk)
                                          : false;
    if (decided || is_last || ++each.look == looks.size()) each.stage = Span::Stage::closed;
    if (confirming) return;

    const GateRow& row = each.evidence.row();
    each.suspect = row.ratio && row.has_interval && row.gated->is_suspect(*row.ratio);
    if (row.verdict != Verdict::regression) return;
    each.evidence.set_aside();
    each.stage = Span::Stage::confirming;
    each.taken = 0;
    each.look = 0;
  }

  [[nodiscard]] std::string between(const SpanKey& key) const {
    const std::string& last = history_.revisions[key.to].name;
    if (key.to == key.from + 1) return "at " + last;
    return fmt::format("from {} to {}", history_.revisions[key.from].name, last);
  }

  // The newest build against the oldest, with a verdict on everything between them.
  GateRow judge(std::size_t metric) {
    const std::vector<SpanKey> all = links(metric);
    std::vector<std::string> found;
    std::vector<SpanKey> undecided;
    for (const SpanKey& link : all) {
      if (span(link).verdict() != Verdict::regression) continue;
      history_.steps.push_back({link.from, link.to, span(link).evidence.row()});
      found.push_back("a step " + between(link));
    }
    for (const SpanKey& stretch : stretches(metric)) {
      if (span(stretch).verdict() != Verdict::regression) continue;
      GateRow row = span(stretch).evidence.row();
      for (const SpanKey& link : all) {
        if (link.from >= stretch.from && link.to <= stretch.to && span(link).suspect)
          row.reason += fmt::format("; there may be a step {}, so raise --budget", between(link));
      }
      history_.creep.push_back({stretch.from, stretch.to, row});
      found.push_back("creep " + between(stretch));
    }
    for (const SpanKey& key : questions(metric)) {
      if (span(key).verdict() == Verdict::inconclusive) undecided.push_back(key);
    }

    GateRow row = span({all.front().from, all.back().to, metric}).evidence.row();
    if (!found.empty()) {
      row.verdict = Verdict::regression;
      row.reason = list_in_words(found);
    } else if (!undecided.empty() && row.verdict != Verdict::inconclusive) {
      row.verdict = Verdict::inconclusive;
      row.reason = fmt::format(
          "a step {}{} is not ruled out; raise --budget or the margin", between(undecided.front()),
          undecided.size() > 1 ? ", or in " + counted(undecided.size() - 1, "other span") + ","
                               : "");
    }
    return row;
  }

  void report() {
    const CellKey& key = cell_.spec.cell;
    for (const auto& [from, to] : breaks()) {
      const GateRow row{.cell = key, .verdict = Verdict::regression, .reason = points_[to].failure};
      history_.steps.push_back({from, to, row});
      history_.gate.rows.push_back(row);
      history_.gate.rows.back().reason = history_.revisions[to].name + " " + row.reason;
    }
    for (std::size_t metric = 0; metric < metrics_.size() && !links(metric).empty(); ++metric)
      history_.gate.rows.push_back(judge(metric));
    for (auto& [build, point] : points_) {
      std::vector<GateRow>& rows = history_.points[build];
      if (!point.failure.empty()) {
        rows.push_back({.cell = key, .verdict = Verdict::regression, .reason = point.failure});
        continue;
      }
      for (Evidence& evidence : point.against_oldest) {
        evidence.weigh(kGateRisk);
        if (evidence.row().ratio) rows.push_back(evidence.row());
      }
    }
  }

  const HistorySearch& search_;
  const PlannedCell& cell_;
  std::optional<std::chrono::nanoseconds> budget_;
  History& history_;
  std::vector<GatedMetric> metrics_;
  std::vector<unsigned> looks_ = looks_for(search_.pairs);
  std::chrono::nanoseconds start_ = search_.clock();
  std::map<std::size_t, Point> points_;
  std::map<SpanKey, Span> spans_;
  std::set<std::pair<std::size_t, std::size_t>> unsplittable_;
  std::uint64_t rounds_ = 0;
};

}  // namespace

std::vector<std::size_t> sample_builds(std::size_t count, const Prepare& prepare) {
  constexpr std::size_t kReach = 2;
  const std::size_t gaps = std::min(count, kSampledBuilds) - 1;
  std::set<std::size_t> ready;
  for (std::size_t i = 0; gaps > 0 && i <= gaps; ++i) {
    const std::size_t wanted = (i * (count - 1) + gaps / 2) / gaps;
    if (const auto build = prepare_near(wanted, kReach, 0, count - 1, prepare))
      ready.insert(*build);
  }
  return {ready.begin(), ready.end()};
}

void HistorySearch::run(const PlannedCell& cell, const std::vector<std::size_t>& builds,
                        std::optional<std::chrono::nanoseconds> budget, History& history) const {
  CellSearch(*this, cell, budget, history).run(builds);
}

}  // namespace poolbench::detail
