#include "workloads/core/parameter_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {

std::vector<std::string> ParameterSet::defaults() const {
  std::vector<std::string> pairs;
  pairs.reserve(declared_.size());
  for (const auto& key : declared_) pairs.push_back(key + "=" + shown_defaults_.at(key));
  return pairs;
}

void ParameterSet::reject_unknown_keys() const {
  for (const auto& [key, value] : label_.values()) {
    if (!shown_defaults_.contains(key))
      throw unknown_name(label_.name() + " parameter", key, declared_);
  }
}

const std::string* ParameterSet::declare(const std::string& key, const std::string& shown_default) {
  const std::string clean = normalized(key);
  if (shown_defaults_.emplace(clean, shown_default).second) declared_.push_back(clean);
  return label_.find(clean);
}

std::string ParameterSet::describe(const std::string& key) const {
  return label_.name() + ":" + key;
}

}  // namespace poolbench::detail

namespace poolbench {

bool Parameters::has(const std::string& key) const { return set_.label_.find(key) != nullptr; }

std::int64_t Parameters::integer(const std::string& key, std::int64_t fallback, std::int64_t least,
                                 std::int64_t most) {
  const std::string* typed = set_.declare(key, std::to_string(fallback));
  const auto value =
      typed ? detail::parse_integer(set_.describe(key), *typed, least, most) : fallback;
  set_.resolved_[key] = value;
  return value;
}

double Parameters::number(const std::string& key, double fallback, double least, double most) {
  const std::string* typed = set_.declare(key, fmt::format("{:g}", fallback));
  const auto value =
      typed ? detail::parse_number(set_.describe(key), *typed, least, most) : fallback;
  set_.resolved_[key] = value;
  return value;
}

std::chrono::nanoseconds Parameters::duration(const std::string& key,
                                              std::chrono::nanoseconds fallback,
                                              std::chrono::nanoseconds least,
                                              std::chrono::nanoseconds most) {
  const std::string* typed = set_.declare(key, detail::spell_duration(fallback));
  const auto value =
      typed ? detail::parse_duration(set_.describe(key), *typed, least, most) : fallback;
  set_.resolved_[key + "_ns"] = std::int64_t{value.count()};
  return value;
}

std::string Parameters::choice(const std::string& key, std::initializer_list<const char*> choices) {
  const std::vector<std::string> known(choices.begin(), choices.end());
  const std::string* typed = set_.declare(key, fmt::format("{}", fmt::join(known, "|")));
  const auto found = std::find_if(known.begin(), known.end(), [&](const std::string& option) {
    return typed == nullptr || detail::normalized(option) == detail::normalized(*typed);
  });
  if (found == known.end()) {
    throw detail::unknown_name(set_.describe(key), typed ? *typed : "", known);
  }
  set_.resolved_[key] = *found;
  return *found;
}

std::string Parameters::text(const std::string& key, const std::string& fallback) {
  const std::string* typed = set_.declare(key, fallback);
  std::string value = typed ? *typed : fallback;
  set_.resolved_[key] = value;
  return value;
}

}  // namespace poolbench
