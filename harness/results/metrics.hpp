// Every metric, declared once. Tables, charts, exports and gates read this list.
#pragma once

#include <array>
#include <string>

namespace poolbench::detail {

struct Metric {
  enum class Better { higher, lower };
  /// `queueing` is the latency phase, for figures that mean nothing while a backlog grows.
  enum class Source { throughput, queueing, latency, trial };

  const char* name;
  const char* unit;
  Better better;
  Source source;
  const char* description;

  [[nodiscard]] const char* direction() const {
    return better == Better::higher ? "higher" : "lower";
  }
  /// Three significant digits, with the unit.
  [[nodiscard]] std::string show(double value) const;
};

inline constexpr auto kMetrics = [] {
  using enum Metric::Better;
  using enum Metric::Source;
  return std::to_array<Metric>({
      {"tasks_per_s", "1/s", higher, throughput, "Tasks completed a second at saturation"},
      {"cpu_ns_per_task", "ns", lower, throughput, "CPU time per task, posting included"},
      {"mean_ns", "ns", lower, queueing, "Mean time from due to completion"},
      {"p50_ns", "ns", lower, queueing, "Median time from due to completion"},
      {"p99_ns", "ns", lower, queueing, "P99 from due to completion"},
      {"p999_ns", "ns", lower, queueing, "P99.9 from due to completion"},
      {"max_ns", "ns", lower, queueing, "Longest time from due to completion"},
      {"p99_steady_ns", "ns", lower, queueing, "Median of the P99s of windows of 500 tasks"},
      {"queue_p50_ns", "ns", lower, queueing, "Median time from post to start"},
      {"queue_p99_ns", "ns", lower, queueing, "P99 from post to start"},
      {"lag_p99_ns", "ns", lower, queueing, "P99 from due to post: the generator's lateness"},
      {"service_p99_ns", "ns", lower, latency, "P99 from start to completion"},
      {"worker_cores", "cores", lower, latency, "CPU used under the offered load, without posting"},
      {"peak_rss_bytes", "bytes", lower, trial, "Peak resident memory of the trial"},
      {"peak_threads", "count", lower, trial, "Most threads that the pool had"},
      {"context_switches", "count", lower, trial, "Context switches in the trial"},
      {"rejected", "count", lower, trial, "Tasks that the pool refused"},
      {"discarded", "count", lower, trial, "Tasks that the pool dropped by policy"},
      {"ran_inline", "count", lower, trial, "Tasks that ran on a producer"},
  });
}();

/// Throws UsageError for an unknown name.
const Metric& find_metric(const std::string& name);

}  // namespace poolbench::detail
