#pragma once

#include <filesystem>

#include "harness/model/results.hpp"

namespace poolbench::detail {

/// Prints a sweep that is saved in `folder`, perhaps draws it, and returns the exit status.
int show_results(const Results& results, const std::filesystem::path& folder, bool draw);

/// Says on stderr how to go on with what `command` began in `folder`.
void say_how_to_finish(const char* command, const std::filesystem::path& folder);

}  // namespace poolbench::detail
