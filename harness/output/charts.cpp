#include "harness/output/charts.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/child.hpp"
#include "base/text.hpp"

namespace poolbench::detail {
namespace {

std::string built_charts_folder;

std::string charts_folder() {
  const auto installed =
      std::filesystem::read_symlink(kSelf).parent_path().parent_path() / "share/poolbench";
  return std::filesystem::exists(installed / "poolbench_charts") ? installed.string()
                                                                 : built_charts_folder;
}

// The first python3 on PATH is often a private one without the system's packages.
std::string find_python() {
  std::vector<std::string> candidates;
  if (const char* chosen = std::getenv("POOLBENCH_PYTHON")) {
    candidates.emplace_back(chosen);
  } else {
    const char* path = std::getenv("PATH");
    for (const std::string& folder : split_at(path == nullptr ? "" : path, ':'))
      candidates.push_back(folder + "/python3");
    candidates.emplace_back("/usr/bin/python3");
    // Where scripts/setup.sh puts what it takes from conda-forge.
    candidates.push_back(built_charts_folder + "/../build/deps/env/bin/python3");
  }
  for (const std::string& python : candidates) {
    const char* probe =
        "from importlib.util import find_spec as f; assert f('matplotlib') and f('jinja2')";
    if (run_child({python, "-c", probe}, std::chrono::seconds(30)).succeeded()) return python;
  }
  throw std::runtime_error(
      "charts need a python3 with matplotlib and Jinja2; install python3-matplotlib and "
      "python3-jinja2, or name such a Python in POOLBENCH_PYTHON");
}

}  // namespace

void set_charts_folder(const std::string& folder) { built_charts_folder = folder; }

std::string draw_charts(const std::vector<std::string>& arguments) {
  // Unlike -m, this keeps the working folder off the module path.
  const char* const start =
      "import runpy, sys; sys.path[0] = sys.argv.pop(1); "
      "runpy.run_module('poolbench_charts', run_name='__main__')";
  std::vector<std::string> command{find_python(),     "-B", "-c", start, charts_folder(),
                                   arguments.front(), "--"};
  command.insert(command.end(), arguments.begin() + 1, arguments.end());
  const ChildResult drawn = run_child(command, std::chrono::minutes(30));
  if (!drawn.succeeded()) throw std::runtime_error(drawn.complaint());
  return drawn.last_line();
}

void try_to_draw_charts(const std::vector<std::string>& arguments) {
  try {
    fmt::print(stderr, "Charts: {}\n", draw_charts(arguments));
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "warning: no charts were drawn: {}\n", error.what());
  }
}

}  // namespace poolbench::detail
