#include "base/usage_error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace poolbench::detail {
namespace {

std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

UsageError unknown_name(const std::string& what, const std::string& name,
                        const std::vector<std::string>& known) {
  if (known.empty()) return UsageError(fmt::format("unknown {} '{}'; it takes none", what, name));
  const auto nearest = std::min_element(known.begin(), known.end(), [&](auto& a, auto& b) {
    return edit_distance(name, a) < edit_distance(name, b);
  });
  return UsageError(fmt::format("unknown {} '{}'; did you mean '{}'? (known: {})", what, name,
                                *nearest, fmt::join(known, ", ")));
}

}  // namespace poolbench::detail
