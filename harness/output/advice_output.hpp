#pragma once

#include "harness/analysis/advice.hpp"

namespace poolbench::detail {

std::string advice_text(const Advice& advice);
std::string advice_json(const Advice& advice);

}  // namespace poolbench::detail
