#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "base/quantities.hpp"
#include "harness/cli/commands.hpp"
#include "harness/store/json.hpp"
#include "harness/trace/field_text.hpp"
#include "harness/trace/layout.hpp"
#include "harness/trace/summary.hpp"

namespace poolbench::detail {
namespace {

Json trace_as_json(const TraceLayout& layout, const TraceSummary& summary) {
  Json all{{"tasks", summary.tasks},
           {"span_s", std::chrono::duration<double>(summary.span).count()},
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
  for (std::size_t role = 0; role < kRoles.size(); ++role) {
    if (const auto& column = layout.columns[role]) {
      all["columns"][kRoles[role]] = layout.header[column->index];
    }
  }
  return all;
}

void print_trace_columns(const TraceLayout& layout) {
  std::vector<std::string> others = layout.header;
  std::vector<std::string> used;
  for (std::size_t role = 0; role < kRoles.size(); ++role) {
    if (const auto& column = layout.columns[role]) {
      used.push_back(
          fmt::format("{} is {}", kRoles[role], in_quotes(layout.header[column->index])));
      others[column->index].clear();
    }
  }
  std::erase(others, "");
  std::ranges::transform(others, others.begin(), in_quotes);
  fmt::print("Columns    {}\n", fmt::join(used, ", "));
  if (!others.empty()) fmt::print("Ignored    {}\n", fmt::join(others, ", "));
}

void print_trace_summary(const TraceSummary& summary) {
  const auto show = [](std::chrono::nanoseconds time) {
    return show_ns(static_cast<double>(time.count()));
  };
  const double span_s = std::chrono::duration<double>(summary.span).count();
  fmt::print("Tasks      {}\n", fmt::group_digits(summary.tasks));
  fmt::print("Span       {}\n", span_s < 1 ? show(summary.span) : fmt::format("{:.3f} s", span_s));
  if (summary.rates) {
    fmt::print("Mean rate  {:.6g}/s\n", summary.rates->mean_per_s);
    fmt::print("Peak rate  {:.6g}/s, in the busiest {}\n", summary.rates->peak_per_s,
               spell_duration(summary.rates->window));
  }
  if (summary.largest_burst > 1) {
    fmt::print("Bursts     up to {} tasks at one instant\n",
               fmt::group_digits(summary.largest_burst));
  }
  for (const auto& [title, times] : {std::pair{"CPU", summary.cpu}, {"Wait", summary.wait}}) {
    if (!times) continue;
    fmt::print("{:<10} mean {}, P50 {}, P99 {}, longest {}\n", title, show_ns(times->mean_ns),
               show(times->p50), show(times->p99), show(times->longest));
  }
  if (!summary.cpu && !summary.wait) {
    fmt::print("Service    no CPU or wait column, so the workload supplies each task's body\n");
  }
}

Action declare_trace(CLI::App& flags) {
  const auto source = std::make_shared<TraceSource>();
  flags.add_option("FILE", source->file, "A CSV file with one row for each task")->required();
  flags
      .add_option("--columns", source->columns,
                  "Other names and units, such as arrival=TIMESTAMP,wait=Tokens:20us")
      ->type_name("MAP");
  const CLI::Option* json = flags.add_flag("--json")->description("Print one JSON object");
  return [source, json] {
    const TraceLayout layout = find_layout(*source);
    const TraceSummary summary = summarize_trace(load_trace(*source));
    if (*json) {
      fmt::print("{}\n", json_text(trace_as_json(layout, summary), 2));
    } else {
      print_trace_columns(layout);
      print_trace_summary(summary);
    }
    return kExitFine;
  };
}

const bool kTraceAdded =
    add_command({"trace", 8, "Show how a recorded load is understood", declare_trace});

}  // namespace
}  // namespace poolbench::detail
