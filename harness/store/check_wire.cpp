#include "harness/store/check_wire.hpp"

#include "harness/store/json.hpp"

namespace poolbench::detail::check {

void to_json(Json& json, const Finding& finding) {
  json = {{"status", name_of(finding.status)}, {"iterations", finding.iterations}};
  if (!finding.seen.empty()) json["seen"] = finding.seen;
  if (!finding.cause.empty()) json["cause"] = finding.cause;
}

std::string encode(const Finding& finding) { return json_text(finding); }

std::optional<Finding> decode(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return std::nullopt;
  const auto* name = std::ranges::find(kStatusNames, json.value("status", ""));
  if (name == kStatusNames.end()) return std::nullopt;
  return Finding{static_cast<Status>(name - kStatusNames.begin()),
                 json.value("iterations", std::uint64_t{0}), json.value("seen", ""),
                 json.value("cause", "")};
}

}  // namespace poolbench::detail::check
