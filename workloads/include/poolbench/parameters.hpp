#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace poolbench {

namespace detail {
class ParameterSet;
}

/// The `key=value` pairs typed after the name of a pool or a workload. Each call declares a key and
/// returns its value, or `fallback` if none was typed. A value out of range, or a key that nothing
/// asks for, is reported to the user before anything is measured.
class Parameters {
 public:
  explicit Parameters(detail::ParameterSet& set) : set_(set) {}

  [[nodiscard]] bool has(const std::string& key) const;

  std::int64_t integer(const std::string& key, std::int64_t fallback, std::int64_t least,
                       std::int64_t most);
  double number(const std::string& key, double fallback, double least, double most);
  std::chrono::nanoseconds duration(const std::string& key, std::chrono::nanoseconds fallback,
                                    std::chrono::nanoseconds least = {},
                                    std::chrono::nanoseconds most = std::chrono::hours(1));
  /// One of `choices`, of which the first is the default.
  std::string choice(const std::string& key, std::initializer_list<const char*> choices);
  std::string text(const std::string& key, const std::string& fallback);

 private:
  friend class detail::ParameterSet;

  detail::ParameterSet& set_;
};

}  // namespace poolbench
