// The rows of `make race`: what is measured, against what, and what it must reach.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

/// Something that is measured once in each round.
struct Entrant {
  enum class Setting { usual, earlier_release, beside_hog };

  auto operator<=>(const Entrant&) const = default;

  std::string workload;
  std::string pool;
  unsigned workers;
  bool floods;  ///< Or else it runs the latency phase.
  std::chrono::milliseconds length;
  Setting setting = Setting::usual;
};

/// What a row reads from a trial.
struct Figure {
  Figure(const Metric& metric);  // NOLINT(google-explicit-constructor)
  Figure(std::string title, const Metric& like, std::function<double(const TrialRecord&)> reader)
      : name(std::move(title)), kind(&like), read(std::move(reader)) {}

  std::string name;
  const Metric* kind;  ///< Gives the unit, and which way is better.
  std::function<double(const TrialRecord&)> read;
};

struct RaceRow {
  Entrant ours;
  Figure figure;
  /// The best of them counts. Without any, the rival is `limit`, or else the ideal throughput.
  std::vector<Entrant> rivals;
  /// Of ours to the rival: the least where higher is better, and the most where lower is. A row
  /// without one is only shown.
  std::optional<double> ratio;
  std::optional<double> limit{};
};

/// Peers that were not built are left out, and so is a row that then has no rival.
std::vector<RaceRow> race_rows(unsigned cores, bool has_earlier_release);

}  // namespace poolbench::detail
