#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.hpp"
#include "harness/process/charts.hpp"

namespace poolbench::detail {
namespace {

Action declare_report(CLI::App& app) {
  const auto folders = std::make_shared<std::vector<std::string>>();
  app.add_option("DIR", *folders, "Results; several are set side by side")->required();
  return [folders] {
    folders->insert(folders->begin(), "report");
    fmt::print("{}\n", draw_charts(*folders));
    return kExitFine;
  };
}

const bool kReportAdded =
    add_command({"report", 3, "Draw the charts and the page from saved results", declare_report});

}  // namespace
}  // namespace poolbench::detail
