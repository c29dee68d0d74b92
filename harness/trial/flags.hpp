#pragma once

#include <map>
#include <string>
#include <vector>

namespace poolbench::detail {

/// Flags as they were typed: names without dashes, and lists joined by commas.
using Flags = std::map<std::string, std::string>;

/// `command`, followed by the flags as `--name=value`.
inline std::vector<std::string> with_flags(std::vector<std::string> command, const Flags& flags) {
  for (const auto& [name, value] : flags) {
    command.push_back("--" + name);
    command.back().append("=").append(value);
  }
  return command;
}

inline const std::string* find_flag(const Flags& flags, const std::string& name) {
  const auto found = flags.find(name);
  return found == flags.end() ? nullptr : &found->second;
}

}  // namespace poolbench::detail
