#include "base/text.hpp"

#include <boost/algorithm/string.hpp>
#include <cstring>
#include <sstream>

#include "base/usage_error.hpp"

namespace poolbench::detail {

std::string normalized(const std::string& text) {
  return boost::to_lower_copy(boost::trim_copy(text));
}

std::vector<std::string> split_list(const std::string& what, const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');) {
    boost::trim(item);
    if (!item.empty()) items.push_back(item);
  }
  if (items.empty()) throw UsageError(what + " is empty");
  return items;
}

std::string list_in_words(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return boost::join(std::vector(items.begin(), items.end() - 1), ", ") + " and " + items.back();
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && std::all_of(word.begin(), word.end(), [](unsigned char c) {
      return std::isalnum(c) != 0 || std::strchr("-_=:,./+%", c) != nullptr;
    });
    quoted.push_back(plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'");
  }
  return boost::join(quoted, " ");
}

}  // namespace poolbench::detail
