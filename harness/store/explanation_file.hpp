// explain.json, and the report of the trial that records.
#pragma once

#include <string>
#include <string_view>

#include "harness/model/explanation.hpp"

namespace poolbench::detail {

inline constexpr const char* kExplanationFile = "explain.json";

std::string explanation_json(const Explanation& explanation);

/// Only an executable's own processes exchange this, so it has no version.
std::string encode(const RecordedTrial& trial);
RecordedTrial decode_recorded_trial(std::string_view text);

}  // namespace poolbench::detail
