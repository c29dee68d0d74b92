#include "base/label.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {

Label::Label(std::string text) : text_(std::move(text)) {
  std::istringstream parts(text_);
  std::string part;
  std::getline(parts, part, ':');
  name_ = normalized(part);
  if (name_.empty()) throw UsageError(fmt::format("'{}' has no name", text_));
  while (std::getline(parts, part, ':')) {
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
