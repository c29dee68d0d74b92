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
  explicit Catalogue(std::string noun) : noun_(std::move(noun)) {}

  // Nothing can catch an exception before main, so a bad name is reported on first use. The result
  // only gives the caller something to initialise.
  bool add(Entry entry) {
    entry.name = normalized(entry.name);
    if (entry.name.empty() || entry.name.find_first_of(":,") != std::string::npos) {
      fault_ = "the " + noun_ + " name '" + entry.name + "' is empty or has a colon or a comma";
    }
    const auto place = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& other) { return other.name >= entry.name; });
    if (place != entries_.end() && place->name == entry.name) {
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
  std::string fault_;
  std::vector<Entry> entries_;
};

}  // namespace poolbench::detail
