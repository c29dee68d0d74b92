#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace poolbench::detail {

using Json = nlohmann::json;

/// Bytes that are not UTF-8, as a crashing pool may print, become replacement characters.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

namespace check {
struct Finding;
void to_json(Json& json, const Finding& finding);
}  // namespace check

}  // namespace poolbench::detail
