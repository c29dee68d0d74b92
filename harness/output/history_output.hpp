#pragma once

#include <string>

#include "harness/analysis/history.hpp"

namespace poolbench::detail {

std::string history_text(const History& history);
std::string history_json(const History& history);
std::string history_markdown(const History& history);

}  // namespace poolbench::detail
