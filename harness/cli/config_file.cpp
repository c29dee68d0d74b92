#include "harness/cli/config_file.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <sstream>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

// CLI11 2.1 reads a comment inside an array as items, and an unclosed array to the end of the file.
std::string without_comments(std::istream& file, const std::string& name) {
  std::string text;
  int open_arrays = 0;
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    char quote = 0;
    for (const char letter : line.starts_with("\ufeff") ? line.substr(3) : line) {
      if (letter == '\0') throw UsageError(name + " is not UTF-8 text; save it as UTF-8");
      if (quote == 0 && letter == '#') break;
      if (quote == 0) open_arrays += (letter == '[' ? 1 : 0) - (letter == ']' ? 1 : 0);
      if (letter == '"' || letter == '\'')
        quote = quote == letter ? '\0' : quote == 0 ? letter : quote;
      text += letter;
    }
    if (quote != 0)
      throw UsageError(fmt::format("{}, line {}: a quote is not closed", name, number));
    text += open_arrays > 0 ? ' ' : '\n';
  }
  if (open_arrays != 0) throw UsageError(name + ": an array is not closed");
  return text;
}

}  // namespace

Flags read_config(const std::filesystem::path& path, const std::vector<std::string>& known) {
  constexpr std::uintmax_t kLargest = 1 << 20;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file(path);
  if (!error && !file) error.assign(errno, std::generic_category());
  if (error) throw UsageError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > kLargest) throw UsageError(path.string() + " is larger than a plan may be (1 MiB)");

  Flags flags;
  std::istringstream lines(without_comments(file, path.string()));
  for (std::string line; std::getline(lines, line);) {
    boost::trim(line);
    if (line.empty()) continue;
    // Line by line, because the parser would merge a repeated key and take a bare word for `true`.
    std::istringstream one(line);
    const auto items = CLI::ConfigTOML().from_config(one);
    if (items.size() != 1 || line.find('=') == std::string::npos) {
      throw UsageError(fmt::format("{}: '{}' is not of the form key = value", path.string(), line));
    }
    const std::string key = normalized(items.front().fullname());
    if (std::ranges::count(known, key) == 0)
      throw unknown_name("key in " + path.string(), key, known);
    const std::string value = fmt::format("{}", fmt::join(items.front().inputs, ","));
    if (!flags.emplace(key, value).second) {
      throw UsageError(fmt::format("{} sets '{}' twice", path.string(), key));
    }
  }
  if (flags.contains("trace")) flags["trace"] = path.parent_path() / flags["trace"];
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
  rules_out("trace", {"rate", "load", "arrivals"});
  typed.merge(config);
  return typed;
}

}  // namespace poolbench::detail
