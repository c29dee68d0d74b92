#pragma once

#include <map>
#include <string>

namespace poolbench::detail {

/// A name with parameters, such as "sleep:wait=2ms:dist=exp", taken apart once. The name and the
/// keys ignore letter case and the blanks around them. A colon inside brackets belongs to its
/// value.
class Label {
 public:
  Label() = default;
  /// Throws UsageError for a malformed label or a repeated key.
  Label(std::string text);
  Label(const char* text) : Label(std::string(text)) {}

  /// As it was typed.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// What was typed for `key`, or null. Only the owner of a parameter knows its type.
  [[nodiscard]] const std::string* find(const std::string& key) const;
  [[nodiscard]] const std::map<std::string, std::string>& values() const { return values_; }

  bool operator==(const Label& other) const { return text_ == other.text_; }
  auto operator<=>(const Label& other) const { return text_ <=> other.text_; }

 private:
  std::string text_;
  std::string name_;
  std::map<std::string, std::string> values_;
};

}  // namespace poolbench::detail
