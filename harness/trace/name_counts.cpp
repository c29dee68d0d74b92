#include "harness/trace/name_counts.hpp"

#include <fmt/format.h>

#include <vector>

#include "harness/trace/field_text.hpp"

namespace poolbench::detail {

void NameCounts::add(std::string_view name) {
  name = name.substr(0, 1000);
  if (const auto found = counts_.find(name); found != counts_.end()) {
    ++found->second;
  } else if (counts_.size() < 10'000) {
    counts_.emplace(name, 1);
  }
}

std::string NameCounts::choices() const {
  std::vector<std::pair<std::string, std::size_t>> names(counts_.begin(), counts_.end());
  std::ranges::sort(names, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  names.resize(std::min<std::size_t>(names.size(), 10));
  std::string text = "choose the tasks with --span NAME. The commonest names are:";
  for (const auto& [name, count] : names)
    text += fmt::format("\n{:>10}  {}", count, as_shell_word(name));
  return text;
}

}  // namespace poolbench::detail
