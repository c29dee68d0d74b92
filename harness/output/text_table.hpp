#pragma once

#include <string>
#include <vector>

namespace poolbench::detail {

/// Rows of text; the first is the header.
using TextTable = std::vector<std::vector<std::string>>;

/// For a terminal: the first `text_columns` are flush left, and the others flush right.
std::string align_table(const TextTable& table, std::size_t text_columns = 1);

std::string markdown_table(const TextTable& table);

/// Text that Markdown shows as it is.
std::string markdown_text(const std::string& text);

}  // namespace poolbench::detail
