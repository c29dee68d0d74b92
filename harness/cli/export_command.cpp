#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"
#include "harness/cli/commands.hpp"
#include "harness/export/formats.hpp"

namespace poolbench::detail {
namespace {

Action declare_export(CLI::App& app) {
  std::vector<std::string> names;
  names.reserve(kExportFormats.size());
  for (const ExportFormat& format : kExportFormats) names.emplace_back(format.name);
  const CLI::Option* folder = app.add_option("DIR")->description("Saved results")->required();
  const CLI::Option* choice = app.add_option("--format")
                                  ->description(fmt::format("{}", fmt::join(names, ", ")))
                                  ->required();
  return [=] {
    const std::string& name = choice->results().front();
    for (const ExportFormat& format : kExportFormats) {
      if (normalized(name) != format.name) continue;
      fmt::print("{}", format.write(load_results(folder->results().front())));
      return kExitFine;
    }
    throw unknown_name("format", name, names);
  };
}

const bool kExportAdded =
    add_command({"export", 4, "Print saved results in another tool's format", declare_export});

}  // namespace
}  // namespace poolbench::detail
