#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {

/// Entries that register themselves before main, kept in order of name.
template <class Entry>
class Catalogue {
 public:
  /// `late_names` are ours, but were free in an earlier release. A user's entry takes their place.
  explicit Catalogue(std::string noun, std::vector<std::string> late_names = {})
      : noun_(std::move(noun)), late_names_(std::move(late_names)) {}

  // Nothing can catch an exception before main, so a bad name is reported on first use. The result
  // only gives the caller something to initialise.
  bool add(Entry entry, bool from_user = false) {
    entry.name = normalized(entry.name);
    if (entry.name.empty() || entry.name.find_first_of(":,") != std::string::npos) {
      fault_ = "the " + noun_ + " name '" + entry.name + "' is empty or has a colon or a comma";
    }
    const auto place = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& other) { return other.name >= entry.name; });
    const bool taken = place != entries_.end() && place->name == entry.name;
    const bool is_late = std::ranges::count(late_names_, entry.name) > 0;
    const bool taken_by_user = std::ranges::count(users_names_, entry.name) > 0;
    if (from_user) users_names_.push_back(entry.name);
    if (taken && is_late && from_user != taken_by_user) {
      if (from_user) *place = std::move(entry);
      return true;
    }
    if (taken) {
      fault_ = "duplicate " + noun_ + " name: '" + entry.name + "' is registered twice";
    }
    entries_.insert(place, std::move(entry));
    return true;
  }

  [[nodiscard]] const std::vector<Entry>& all() const {
    if (!fault_.empty()) throw UsageError(fault_);
    return entries_;
  }

  [[nodiscard]] const Entry& find(const std::string& name) const {
    std::vector<std::string> known;
    for (const Entry& entry : all()) {
      if (entry.name == name) return entry;
      known.push_back(entry.name);
    }
    throw unknown_name(noun_, name, known);
  }

 private:
  std::string noun_;
  std::vector<std::string> late_names_;
  std::vector<std::string> users_names_;
  std::string fault_;
  std::vector<Entry> entries_;
};

}  // namespace poolbench::detail
