#pragma once

#include <map>
#include <span>
#include <string>

#include "harness/sweep/selection.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace poolbench::detail {

/// Flags that take a value, collected as text. A flag that is repeated gives a list.
class FlagSet {
 public:
  FlagSet(CLI::App& app, std::span<const FlagHelp> flags) { add(app, flags); }

  void add(CLI::App& app, std::span<const FlagHelp> flags);
  /// Adds `--config`, whose file may hold any of this set's flags.
  void add_config(CLI::App& app);

  /// After parsing: what was typed, on top of what the config file holds.
  [[nodiscard]] Flags values() const;

 private:
  std::map<std::string, const CLI::Option*> options_;
  const CLI::Option* config_ = nullptr;
};

/// Adds a flag without a value.
const CLI::Option* add_switch(CLI::App& app, const char* name, const char* help);

/// Removes a flag and returns its value.
std::string take_flag(Flags& flags, const std::string& name, const std::string& fallback = {});

}  // namespace poolbench::detail
