#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.hpp"
#include "harness/output/export.hpp"
#include "harness/sweep/run.hpp"

namespace poolbench::detail {
namespace {

Action declare_export(CLI::App& app) {
  std::vector<std::string> names;
  std::ranges::transform(export_formats().all(), std::back_inserter(names), &ExportFormat::name);
  const CLI::Option* folder = app.add_option("DIR")->description("Saved results")->required();
  const CLI::Option* choice = app.add_option("--format")
                                  ->description(fmt::format("{}", fmt::join(names, ", ")))
                                  ->required();
  return [=] {
    const ExportFormat& format = export_formats().find(normalized(choice->results().front()));
    fmt::print("{}", format.write(open_results(folder->results().front())));
    return kExitFine;
  };
}

const bool kExportAdded =
    add_command({"export", 4, "Print saved results in another tool's format", declare_export});

}  // namespace
}  // namespace poolbench::detail
