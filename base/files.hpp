// Output files. Every function throws std::system_error with the path and the cause.
#pragma once

#include <filesystem>
#include <string_view>

namespace poolbench::detail {

/// Creates the folder if need be, and makes sure that it can be written to.
void prepare_folder(const std::filesystem::path& folder);

/// Replaces the file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace poolbench::detail
