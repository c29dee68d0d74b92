#include "harness/trial/result.hpp"

#include <algorithm>
#include <cmath>

#include "base/usage_error.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {
namespace {

constexpr std::array kStatusNames{"ok", "overloaded", "unsupported", "timeout", "crashed", "wrong"};

}  // namespace

const char* name_of(Status status) { return kStatusNames.at(static_cast<std::size_t>(status)); }

Status parse_status(const std::string& name) {
  const auto* found = std::find(kStatusNames.begin(), kStatusNames.end(), name);
  if (found == kStatusNames.end()) {
    throw unknown_name("status", name, {kStatusNames.begin(), kStatusNames.end()});
  }
  return static_cast<Status>(found - kStatusNames.begin());
}

void to_json(Json& json, const TrialResult& result) {
  json = {{"status", name_of(result.status)},
          {"reason", result.reason},
          {"metrics", result.metrics},
          {"warnings", result.warnings},
          {"offered_per_s", result.offered_per_s},
          {"samples", result.samples},
          {"distribution_ns", result.distribution_ns},
          {"timeline", result.timeline}};
}

void from_json(const Json& json, TrialResult& result) {
  result.status = parse_status(json.at("status"));
  json.at("reason").get_to(result.reason);
  json.at("metrics").get_to(result.metrics);
  json.at("warnings").get_to(result.warnings);
  json.at("offered_per_s").get_to(result.offered_per_s);
  json.at("samples").get_to(result.samples);
  json.at("distribution_ns").get_to(result.distribution_ns);
  for (const auto& [name, series] : json.at("timeline").items()) {
    for (const Json& value : series) {
      result.timeline[name].push_back(value.is_null() ? std::nan("") : value.get<double>());
    }
  }
}

}  // namespace poolbench::detail
