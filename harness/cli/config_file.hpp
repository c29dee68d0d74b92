#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/store/flags.hpp"

namespace poolbench::detail {

/// Reads `key = value` lines of TOML. A relative `trace` is taken from the file's own folder.
/// Throws UsageError for a key that is not `known`, is repeated or has no value.
Flags read_config(const std::filesystem::path& path, const std::vector<std::string>& known);

/// Both sets together. A flag replaces the same key, and any key that it rules out.
Flags override_config(Flags config, Flags typed);

}  // namespace poolbench::detail
