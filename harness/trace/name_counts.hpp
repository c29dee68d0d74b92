#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace poolbench::detail {

/// How often each name of a span or an event was seen, to help with --span. It keeps the first
/// 10,000 names.
class NameCounts {
 public:
  void add(std::string_view name);
  [[nodiscard]] std::size_t size() const { return counts_.size(); }
  /// The end of a message: what to do, and a line for each of the commonest names.
  [[nodiscard]] std::string choices() const;

 private:
  std::map<std::string, std::size_t, std::less<>> counts_;
};

}  // namespace poolbench::detail
