#include "harness/output/trace_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/clocks.hpp"
#include "base/quantities.hpp"
#include "harness/store/json.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {

namespace {

const char* format_name(const TraceSummary& summary) {
  return kTraceFormatNames.at(static_cast<std::size_t>(summary.account.format));
}

}  // namespace

std::string trace_json(const TraceSummary& summary) {
  Json all{{"tasks", summary.tasks},
           {"span_s", to_seconds(summary.span)},
           {"largest_burst", summary.largest_burst}};
  if (summary.rates) {
    all["mean_per_s"] = summary.rates->mean_per_s;
    all["peak_per_s"] = summary.rates->peak_per_s;
    all["peak_window_ns"] = summary.rates->window.count();
  }
  for (const auto& [role, times] : {std::pair{"cpu", summary.cpu}, {"wait", summary.wait}}) {
    if (!times) continue;
    all[role] = {{"mean_ns", times->mean_ns},
                 {"p50_ns", times->p50.count()},
                 {"p99_ns", times->p99.count()},
                 {"max_ns", times->longest.count()}};
  }
  for (const auto& [role, name] : summary.account.columns) all["columns"][role] = name;
  all["trace_format"] = format_name(summary);
  all["warnings"] = summary.account.warnings;
  return json_text(all, 2) + '\n';
}

std::string trace_text(const TraceSummary& summary) {
  std::vector<std::string> used;
  std::vector<std::string> others;
  used.reserve(summary.account.columns.size());
  others.reserve(summary.account.ignored.size());
  for (const auto& [role, name] : summary.account.columns)
    used.push_back(fmt::format("{} is {}", role, in_quotes(name)));
  for (const auto& name : summary.account.ignored) others.push_back(in_quotes(name));
  std::string text = fmt::format("Format     {}\n", format_name(summary));
  text += fmt::format("Columns    {}\n", fmt::join(used, ", "));
  if (!others.empty()) text += fmt::format("Ignored    {}\n", fmt::join(others, ", "));

  const auto show = [](std::chrono::nanoseconds time) {
    return show_ns(static_cast<double>(time.count()));
  };
  const double span_s = to_seconds(summary.span);
  text += fmt::format("Tasks      {}\n", fmt::group_digits(summary.tasks));
  text += fmt::format("Span       {}\n",
                      span_s < 1 ? show(summary.span) : fmt::format("{:.3f} s", span_s));
  if (summary.rates) {
    text += fmt::format("Mean rate  {:.6g}/s\n", summary.rates->mean_per_s);
    text += fmt::format("Peak rate  {:.6g}/s, in the busiest {}\n", summary.rates->peak_per_s,
                        spell_duration(summary.rates->window));
  }
  if (summary.largest_burst > 1) {
    text += fmt::format("Bursts     up to {} tasks at one instant\n",
                        fmt::group_digits(summary.largest_burst));
  }
  for (const auto& [title, times] : {std::pair{"CPU", summary.cpu}, {"Wait", summary.wait}}) {
    if (!times) continue;
    text +=
        fmt::format("{:<10} mean {}, P50 {}, P99 {}, longest {}\n", title, show_ns(times->mean_ns),
                    show(times->p50), show(times->p99), show(times->longest));
  }
  if (!summary.cpu && !summary.wait) {
    text += fmt::format("Service    no times, so --workloads supplies each task's body\n");
  }
  return text;
}

}  // namespace poolbench::detail
