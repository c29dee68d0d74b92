#include "base/label.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <span>

#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {

Label::Label(std::string text) : text_(std::move(text)) {
  const std::vector<std::string> parts = split_outside_brackets(text_, ':');
  if (!parts.empty()) name_ = normalized(parts.front());
  if (name_.empty()) throw UsageError(fmt::format("'{}' has no name", text_));
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::size_t equals = part.find('=');
    const std::string key = normalized(part.substr(0, equals));
    if (equals == std::string::npos || key.empty()) {
      throw UsageError(fmt::format("'{}' in '{}' is not of the form key=value", part, text_));
    }
    if (!values_.emplace(key, boost::trim_copy(part.substr(equals + 1))).second) {
      throw UsageError(fmt::format("'{}' gives '{}' twice", text_, key));
    }
  }
}

const std::string* Label::find(const std::string& key) const {
  const auto found = values_.find(normalized(key));
  return found == values_.end() ? nullptr : &found->second;
}

}  // namespace poolbench::detail
