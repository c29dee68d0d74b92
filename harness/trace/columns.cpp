#include "harness/trace/columns.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/join.hpp>
#include <cmath>
#include <sstream>
#include <vector>

#include "base/quantities.hpp"
#include "base/usage_error.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {
namespace {

// "Arrival (ms)", "ARRIVAL_MS" and "arrivalMs" all give "arrival" and "ms".
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  unsigned char before = ' ';
  const auto in_word = [](unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; };
  while (!name.empty()) {
    unsigned char byte = ' ';
    if (!take_space(name)) {
      byte = name.front();
      name.remove_prefix(1);
    }
    if (in_word(byte)) {
      if (!in_word(before) || (std::islower(before) && std::isupper(byte))) words.emplace_back();
      words.back().push_back(static_cast<char>(std::tolower(byte)));
    }
    before = byte;
  }
  return words;
}

struct Heading {
  std::string whole;  // The words, run together.
  std::string stem;   // Likewise, without the unit.
  std::optional<WideNs> unit;
};

Heading read_heading(const std::string& name) {
  std::vector<std::string> words = words_of(name);
  Heading heading{.whole = boost::join(words, "")};
  if (words.size() > 1) heading.unit = read_time_unit(words.back());
  if (heading.unit) words.pop_back();
  if (heading.unit && words.back() == "in") words.pop_back();
  heading.stem = boost::join(words, "");
  return heading;
}

// 0 is no fit. A plain "time" is left out, because it is as often a duration.
int fit_by_itself(const Heading& heading, std::size_t role) {
  const std::string name = kRoles.at(role);
  if (heading.stem == name || heading.stem == name + "time") return heading.unit ? 3 : 2;
  return role == kArrivalRole && heading.stem == "timestamp" ? 1 : 0;
}

int fit_as_named(const std::string& name, const Heading& heading, const std::string& wanted) {
  if (name == wanted) return 3;
  const std::string letters = read_heading(wanted).whole;
  if (letters.empty()) return 0;
  return heading.whole == letters ? 2 : heading.stem == letters ? 1 : 0;
}

WideNs parse_column_unit(const std::string& text, const std::string& pair) {
  if (const auto unit = read_time_unit(trimmed(text))) return *unit;
  if (const auto ns = read_duration(text); ns && *ns > 0 && std::isfinite(*ns)) return *ns;
  throw UsageError(fmt::format(
      "--columns: '{}' in '{}' is not a unit (ns, us, ms or s) or a multiple of one, such as 20us",
      text, pair));
}

}  // namespace

ColumnMap parse_column_map(const std::string& text) {
  ColumnMap map;
  std::istringstream pairs(text);
  for (std::string pair; std::getline(pairs, pair, ',');) {
    const std::size_t equals = pair.find('=');
    std::string name = equals == std::string::npos ? "" : pair.substr(equals + 1);
    NamedColumn column;
    if (const std::size_t colon = name.rfind(':'); colon != std::string::npos) {
      column.unit = parse_column_unit(name.substr(colon + 1), pair);
      name.resize(colon);
    }
    if (trimmed(name).empty()) {
      throw UsageError(
          fmt::format("--columns: '{}' is not of the form ROLE=NAME or ROLE=NAME:UNIT, such as "
                      "wait=Tokens:20us",
                      pair));
    }
    const std::string role = normalized(pair.substr(0, equals));
    const auto* const known = std::ranges::find(kRoles, role);
    if (known == kRoles.end()) {
      throw unknown_name("--columns role", role, {kRoles.begin(), kRoles.end()});
    }
    auto& place = map.at(known - kRoles.begin());
    if (place) throw UsageError(fmt::format("--columns gives '{}' twice", role));
    if (normalized(name) != "none" || known == kRoles.begin()) column.name = trimmed(name);
    place = column;
  }
  return map;
}

Columns match_columns(std::span<const std::string> header, const ColumnMap& map) {
  Columns columns;
  std::array<int, 3> best{};
  for (std::size_t index = 0; index < header.size(); ++index) {
    const Heading heading = read_heading(header[index]);
    std::array<int, 3> fits{};
    for (std::size_t role = 0; role < kRoles.size(); ++role) {
      if (!map[role] || map[role]->name.empty()) continue;
      fits[role] = fit_as_named(header[index], heading, map[role]->name);
    }
    const bool named = fits != std::array<int, 3>{};
    for (std::size_t role = 0; role < kRoles.size(); ++role) {
      if (!named && !map[role]) fits[role] = fit_by_itself(heading, role);
      if (fits[role] == 0 || fits[role] < best[role]) continue;
      if (fits[role] == best[role]) {
        columns[role]->rival = index;
        continue;
      }
      best[role] = fits[role];
      columns[role] = {index, map[role] && map[role]->unit ? map[role]->unit : heading.unit};
    }
  }
  return columns;
}

}  // namespace poolbench::detail
