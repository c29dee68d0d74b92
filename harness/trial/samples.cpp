#include "harness/trial/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/statistics/quantiles.hpp"

namespace poolbench::detail {
namespace {

using SampleTime = std::chrono::nanoseconds Sample::*;

std::vector<double> spans(const Recording& recording, SampleTime from, SampleTime to) {
  std::vector<double> values;
  values.reserve(recording.samples.size());
  for (const Sample& sample : recording.samples) {
    if (sample.finished == Sample::kNever || sample.started == Sample::kNever) continue;
    values.push_back(static_cast<double>((sample.*to - sample.*from).count()));
  }
  return values;
}

std::vector<double> in_order(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace

bool backlog_grows(const Recording& recording) {
  // A pool that keeps up starts some task of every quarter without much of a wait.
  constexpr int kParts = 4;
  std::array<std::chrono::nanoseconds, kParts> least_wait{};
  least_wait.fill(Sample::kNever);
  std::chrono::nanoseconds latest_start{};
  std::chrono::nanoseconds longest_stall{};
  for (const Sample& sample : recording.samples) {
    if (sample.started == Sample::kNever) continue;
    auto& least =
        least_wait[std::min<std::int64_t>(sample.due * kParts / recording.length, kParts - 1)];
    least = std::min(least, sample.started - sample.due);
    longest_stall = std::max(longest_stall, sample.started - std::max(latest_start, sample.due));
    latest_start = std::max(latest_start, sample.started);
  }
  return least_wait[1] < least_wait[2] && least_wait[2] < least_wait[3] &&
         least_wait[3] != Sample::kNever && least_wait[3] - longest_stall > recording.length / 40;
}

void add_latency_figures(const Recording& recording, TrialRecord& result) {
  std::vector<double> values = spans(recording, &Sample::due, &Sample::finished);
  result.samples = values.size();
  if (values.empty()) return;
  const auto count = static_cast<double>(values.size());
  result.metrics[metrics::kP99SteadyNs] = steady_p99(values);
  result.metrics[metrics::kMeanNs] = std::accumulate(values.begin(), values.end(), 0.0) / count;
  std::sort(values.begin(), values.end());
  result.metrics[metrics::kP50Ns] = quantile(values, 0.5);
  result.metrics[metrics::kP99Ns] = quantile(values, 0.99);
  result.metrics[metrics::kP999Ns] = quantile(values, 0.999);
  result.metrics[metrics::kMaxNs] = values.back();
  for (const double percentile : kPercentiles) {
    if (count * (100 - percentile) < 99.9) break;  // No task lies beyond it.
    result.distribution_ns.push_back(quantile(values, percentile / 100));
  }

  values = in_order(spans(recording, &Sample::posted, &Sample::started));
  result.metrics[metrics::kQueueP50Ns] = quantile(values, 0.5);
  result.metrics[metrics::kQueueP99Ns] = quantile(values, 0.99);
  values = in_order(spans(recording, &Sample::due, &Sample::posted));
  result.metrics[metrics::kLagP99Ns] = quantile(values, 0.99);
  values = in_order(spans(recording, &Sample::started, &Sample::finished));
  result.metrics[metrics::kServiceP99Ns] = quantile(values, 0.99);
}

Timeline make_timeline(const Recording& recording) {
  constexpr std::int64_t kSlices = 60;
  const std::chrono::nanoseconds slice = recording.length / kSlices;
  const auto slice_of = [&](std::chrono::nanoseconds time) {
    return std::min(time / slice, kSlices);
  };
  // One slice more than is shown, for whatever happens after the end.
  std::vector<double> offered(kSlices + 1);
  std::vector<double> backlog(kSlices + 1);
  std::vector<std::optional<double>> latency(kSlices + 1);
  for (const Sample& sample : recording.samples) {
    const std::int64_t due = slice_of(sample.due);
    offered[due] += 1e9 / static_cast<double>(slice.count());
    if (sample.finished == Sample::kNever) continue;
    ++backlog[due];
    --backlog[slice_of(sample.started)];
    latency[due] = std::fmax(latency[due].value_or(0), (sample.finished - sample.due).count());
  }
  std::partial_sum(backlog.begin(), backlog.end(), backlog.begin());

  Timeline timeline;
  unsigned threads = 0;
  auto seen = recording.pool_threads.begin();
  for (std::int64_t i = 0; i < kSlices; ++i) {
    const std::chrono::nanoseconds end = (i + 1) * slice;
    for (; seen != recording.pool_threads.end() && seen->first <= end; ++seen)
      threads = seen->second;
    timeline.push_back({static_cast<double>(end.count()), std::round(offered[i]),
                        static_cast<double>(threads), backlog[i], latency[i]});
  }
  return timeline;
}

}  // namespace poolbench::detail
