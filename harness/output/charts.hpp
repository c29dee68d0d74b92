// Calls the Python package that draws.
#pragma once

#include <string>
#include <vector>

namespace poolbench::detail {

/// The folder that held the package when this runner was built. An installed command first looks
/// beside itself, so that its prefix can be moved.
void set_charts_folder(const std::string& folder);

/// Runs `python3 -m poolbench_charts ARGUMENTS` and returns the path of what it drew. Throws
/// std::runtime_error with the reason, such as what to install.
std::string draw_charts(const std::vector<std::string>& arguments);

/// For commands whose results stand without charts: says on stderr where they are, or why not.
void try_to_draw_charts(const std::vector<std::string>& arguments);

}  // namespace poolbench::detail
