#include "harness/explain/attempts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <span>

#include "base/quantities.hpp"
#include "harness/output/explanation_text.hpp"
#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

// A smaller gain in P99 is not worth a change.
constexpr double kLeastGain = 0.2;

std::string trouble_in(const TrialRecord& trial) {
  if (trial.status == Status::overloaded) return "was overloaded";
  if (trial.status != Status::ok) return fmt::format("ended as {}", name_of(trial.status));
  if (trial.shed()) return "shed tasks";
  return trial.samples == 0 ? "finished no request" : "";
}

// Quiet P99 where both have it, since one stall would otherwise decide the round.
double p99_ratio(const TrialRecord& trial, const TrialRecord& other) {
  if (!trouble_in(trial).empty()) return std::numeric_limits<double>::infinity();
  if (!trouble_in(other).empty()) return 0;
  const bool quiet = trial.any(metrics::kP99QuietNs) && other.any(metrics::kP99QuietNs);
  const Metric& metric = quiet ? metrics::kP99QuietNs : metrics::kP99Ns;
  return trial.metrics.at(metric) / other.metrics.at(metric);
}

std::string show_attempt(const Attempt& attempt) {
  if (!attempt.trouble.empty()) return "it " + attempt.trouble;
  return fmt::format("P99 is {}{}", show_ns(attempt.p99_ns),
                     attempt.p99_quiet_ns ? " (quiet " + show_ns(*attempt.p99_quiet_ns) + ")" : "");
}

constexpr std::array kRecordingMetrics{std::pair{"the median", &metrics::kP50Ns},
                                       std::pair{"P99", &metrics::kP99Ns},
                                       std::pair{"quiet P99", &metrics::kP99QuietNs}};

std::string show_change(double ratio) {
  return fmt::format("{:+}%", std::lround(100 * (ratio - 1)));
}

}  // namespace

Attempt judge_attempt(const CellKey& key, const std::vector<TrialRecord>& trials,
                      const std::vector<TrialRecord>& explained) {
  Attempt attempt{.key = key, .rounds = static_cast<unsigned>(trials.size())};
  std::vector<double> raw;
  std::vector<double> quiet;
  std::vector<double> ratios;
  bool failed = false;
  for (std::size_t round = 0; round < trials.size(); ++round) {
    const TrialRecord& trial = trials[round];
    ratios.push_back(p99_ratio(trial, explained.at(round)));
    if (ratios.back() < 1) ++attempt.rounds_won;
    if (const std::string trouble = trouble_in(trial); !trouble.empty()) {
      if (!failed) attempt.trouble = trouble;
      failed = failed || trial.status != Status::overloaded;
      continue;
    }
    raw.push_back(trial.metrics.at(metrics::kP99Ns));
    if (trial.any(metrics::kP99QuietNs)) quiet.push_back(trial.metrics.at(metrics::kP99QuietNs));
  }
  if (failed || 2 * raw.size() <= trials.size()) return attempt;
  attempt.trouble.clear();
  attempt.p99_ns = median(raw);
  if (2 * quiet.size() > raw.size()) attempt.p99_quiet_ns = median(quiet);
  attempt.helps = 5 * attempt.rounds_won >= 4 * attempt.rounds && median(ratios) <= 1 - kLeastGain;
  return attempt;
}

std::string describe_attempts(const std::vector<Attempt>& attempts) {
  std::string text = "Measured as it is, " + show_attempt(attempts.front()) + ".";
  for (const Attempt& attempt : std::span(attempts).subspan(1)) {
    const bool quiet = attempt.p99_quiet_ns && attempts.front().p99_quiet_ns;
    text += fmt::format("\n{} {}: {}. It won {} of {}{}.", pool_and_size(attempt.key),
                        attempt.helps ? "helps" : "is no clear gain", show_attempt(attempt),
                        attempt.rounds_won, counted(attempt.rounds, "round"),
                        quiet ? " on quiet P99" : "");
  }
  return text;
}

ByMetric<Estimate> recording_ratios(const std::vector<TrialRecord>& recorded,
                                    const std::vector<TrialRecord>& unrecorded) {
  ByMetric<Estimate> found;
  for (const auto& [name, metric] : kRecordingMetrics) {
    std::vector<double> ratios;
    for (std::size_t round = 0; round < recorded.size(); ++round) {
      if (!recorded[round].any(*metric) || !unrecorded.at(round).any(*metric)) continue;
      ratios.push_back(recorded[round].metrics.at(*metric) / unrecorded[round].metrics.at(*metric));
    }
    if (!ratios.empty()) found[*metric] = estimate_median(ratios);
  }
  return found;
}

std::string describe_recording_effect(const ByMetric<Estimate>& ratios) {
  std::vector<std::string> changes;
  for (const auto& [name, metric] : kRecordingMetrics) {
    const Estimate* ratio = ratios.find(*metric);
    if (ratio == nullptr) continue;
    changes.push_back(fmt::format("{} by {}", name, show_change(ratio->median)));
    if (ratio->low == ratio->high) continue;
    changes.back() += fmt::format(" ({} to {})", show_change(ratio->low), show_change(ratio->high));
  }
  if (changes.empty()) return "No round gave figures both with and without recording.";
  return "Recording changed " + list_in_words(changes) + ".";
}

}  // namespace poolbench::detail
