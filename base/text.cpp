#include "base/text.hpp"

#include <boost/algorithm/string.hpp>
#include <cstring>
#include <sstream>

#include "base/usage_error.hpp"

namespace poolbench::detail {

std::string normalized(const std::string& text) {
  return boost::to_lower_copy(boost::trim_copy(text));
}

std::vector<std::string> split_outside_brackets(const std::string& text, char separator) {
  const std::size_t last_bracket = text.find_last_of("()");
  std::vector<std::string> parts;
  std::size_t start = 0;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' && at != last_bracket) ++depth;
    if (text[at] == ')' && depth > 0) --depth;
    if (text[at] != separator || depth > 0) continue;
    parts.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  if (start < text.size()) parts.push_back(text.substr(start));
  return parts;
}

std::vector<std::string> split_list(const std::string& what, const std::string& text) {
  std::vector<std::string> items;
  for (std::string& item : split_outside_brackets(text, ',')) {
    boost::trim(item);
    if (!item.empty()) items.push_back(item);
  }
  if (items.empty()) throw UsageError(what + " is empty");
  return items;
}

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return text;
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
