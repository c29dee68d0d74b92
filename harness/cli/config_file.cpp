#include "harness/cli/config_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <boost/algorithm/string.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

// The first release also took values without quotes, as in `duration = 5ms` and `threads = 1 2`.
bool quote_bare_value(std::string& line) {
  const std::string code = line.substr(0, line.find('#'));
  const std::size_t equals = code.find('=');
  const std::size_t start =
      code.find_first_not_of(" \t[", equals < code.find(':') ? equals + 1 : 0);
  const std::size_t end = code.find_last_not_of(" \t\r,]") + 1;
  if (code.find_first_of("\"'") != std::string::npos || start >= end || end <= equals + 1)
    return false;
  // Blanks part the names of a list, but not a number from its unit or the words of a command.
  std::string value = code.substr(start, end - start);
  const bool is_command = normalized(code.substr(0, equals)) == "build";
  if (std::isdigit(static_cast<unsigned char>(value[0])) == 0 && !is_command)
    boost::replace_all(value, " ", ",");
  line.replace(start, end - start, "'" + value + "'");
  return true;
}

toml::table parse_toml(const std::filesystem::path& path) {
  const std::string text = read_file(path, 1);
  if (text.find('\0') != std::string::npos)
    throw UsageError(path.string() + " is not UTF-8 text; save it as UTF-8");
  // toml++ limits the nesting of values, but not that of dotted keys.
  if (std::ranges::count(text, '.') > 5000 || std::ranges::count(text, '\n') > 5000) {
    throw UsageError(path.string() + " is over a plan's limit of 5,000 lines or 5,000 dots");
  }
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\n"));
  std::map<std::size_t, std::string> faults;  // As they were before their line got quotes.
  while (true) {
    try {
      return toml::parse(boost::join(lines, "\n"));
    } catch (const toml::parse_error& error) {
      const std::size_t line = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
      faults.emplace(line, error.description());
      if (quote_bare_value(lines[line - 1])) continue;
      throw UsageError(fmt::format("{}, line {}: {}", path.string(), line, faults.at(line)));
    }
  }
}

std::string flag_text(const toml::node& value, const std::string& place) {
  if (value.is_string()) return value.ref<std::string>();
  if (value.is_integer()) return std::to_string(value.ref<std::int64_t>());
  if (value.is_floating_point()) return fmt::to_string(value.ref<double>());
  if (value.is_boolean()) return value.ref<bool>() ? "true" : "false";
  if (!value.is_array()) throw UsageError(place + " must be a text, a number or a list of them");
  std::vector<std::string> items;
  for (const toml::node& item : *value.as_array()) items.push_back(flag_text(item, place));
  return boost::join(items, ",");
}

}  // namespace

Flags read_config(const std::filesystem::path& path, const std::vector<std::string>& known) {
  Flags flags;
  for (const auto& [typed, value] : parse_toml(path)) {
    const std::string key = boost::replace_all_copy(normalized(std::string(typed.str())), "_", "-");
    if (value.is_table())
      throw UsageError(fmt::format("{}: '{}' is not of the form key = value", path.string(), key));
    if (std::ranges::count(known, key) == 0)
      throw unknown_name("key in " + path.string(), key, known);
    if (!flags.emplace(key, flag_text(value, fmt::format("{}: {}", path.string(), key))).second) {
      throw UsageError(fmt::format("{} sets '{}' twice", path.string(), key));
    }
  }
  if (flags.contains("trace") && flags["trace"] != "-")
    flags["trace"] = path.parent_path() / flags["trace"];
  return flags;
}

Flags override_config(Flags config, Flags typed) {
  const auto rules_out = [&](const char* flag, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (typed.contains(flag)) config.erase(key);
    }
  };
  rules_out("rate", {"load"});
  rules_out("load", {"rate"});
  rules_out("shard", {"slurm"});
  rules_out("slurm", {"shard"});
  rules_out("trace", {"rate", "load", "arrivals"});
  typed.merge(config);
  return typed;
}

}  // namespace poolbench::detail
