#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/output/trace_output.hpp"

namespace poolbench::detail {
namespace {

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
    fmt::print("{}", (*json ? trace_json : trace_text)(layout, summary));
    return kExitFine;
  };
}

const bool kTraceAdded =
    add_command({"trace", 8, "Show how a recorded load is understood", declare_trace});

}  // namespace
}  // namespace poolbench::detail
