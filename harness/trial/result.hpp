#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace poolbench::detail {

enum class Status { ok, overloaded, unsupported, timeout, crashed, wrong };

const char* name_of(Status status);
/// Throws UsageError for an unknown name.
Status parse_status(const std::string& name);

inline constexpr const char* kNoForkJoin = "the pool has no native fork-join";

constexpr bool is_failure(Status status) { return status >= Status::timeout; }
constexpr bool has_figures(Status status) { return status <= Status::overloaded; }

/// Where the latency distribution is sampled, as far as the number of tasks allows.
inline constexpr std::array kPercentiles{0.0,  10.0, 25.0, 50.0, 75.0, 90.0,  95.0,
                                         98.0, 99.0, 99.5, 99.8, 99.9, 99.95, 99.99};

/// Series of equal length, by name. NaN stands for no value.
using Timeline = std::map<std::string, std::vector<double>>;

struct TrialResult {
  Status status = Status::ok;
  std::string reason{};
  std::map<std::string, double> metrics{};
  std::vector<std::string> warnings{};
  double offered_per_s = 0;
  std::uint64_t samples = 0;
  std::vector<double> distribution_ns{};  ///< At the first so many of kPercentiles.
  Timeline timeline{};

  /// Keeps the worse of the present status and this one.
  void mark(Status worse, const std::string& why) {
    if (worse <= status) return;
    status = worse;
    reason = why;
  }

  /// A metric's value, or 0 if it was not measured.
  [[nodiscard]] double value(const std::string& metric) const {
    return metrics.contains(metric) ? metrics.at(metric) : 0;
  }

  /// Whether the pool rejected or discarded any task.
  [[nodiscard]] bool shed() const { return value("rejected") + value("discarded") > 0; }

  /// What Google Benchmark calls the time of an iteration.
  [[nodiscard]] double real_time_ns() const {
    return value("tasks_per_s") > 0 ? 1e9 / value("tasks_per_s") : value("mean_ns");
  }
};

void to_json(nlohmann::json& json, const TrialResult& result);
void from_json(const nlohmann::json& json, TrialResult& result);

}  // namespace poolbench::detail
