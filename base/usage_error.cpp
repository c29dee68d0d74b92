#include "base/usage_error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace poolbench::detail {
namespace {

// Swapping two neighbours is one edit, as are adding, dropping and changing a letter.
std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    ++row[0];
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({above[j] + (from[i] == to[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j]) {
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
      }
    }
  }
  return row.back();
}

// A slip in one letter of three, or one name that starts with the other.
bool is_close(const std::string& typed, const std::string& known) {
  const std::size_t shorter = std::min(typed.size(), known.size());
  return 3 * edit_distance(typed, known) <= std::max(typed.size(), known.size()) ||
         (shorter >= 3 && typed.compare(0, shorter, known, 0, shorter) == 0);
}

}  // namespace

UsageError unknown_name(const std::string& what, const std::string& name,
                        const std::vector<std::string>& known) {
  if (known.empty()) return UsageError(fmt::format("unknown {} '{}'; it takes none", what, name));
  const std::string* nearest = nullptr;
  for (const std::string& each : known) {
    if (!is_close(name, each)) continue;
    if (!nearest || edit_distance(name, each) < edit_distance(name, *nearest)) nearest = &each;
  }
  return UsageError(fmt::format("unknown {} '{}'{} (known: {})", what, name,
                                nearest ? "; did you mean '" + *nearest + "'?" : "",
                                fmt::join(known, ", ")));
}

}  // namespace poolbench::detail
