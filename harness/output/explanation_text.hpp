#pragma once

#include <string>

#include "harness/model/explanation.hpp"

namespace poolbench::detail {

/// "mutex with 4 workers", or a baseline pool's name.
std::string pool_and_size(const CellKey& key);

/// A heading, the table of shares, the cause and the remedy.
std::string explanation_text(const ExplainedCell& cell);

}  // namespace poolbench::detail
