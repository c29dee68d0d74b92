#include "harness/trace/columns.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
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

struct KnownName {
  std::string_view stem;
  Role role;
  int fit;
};

constexpr int kVagueFit = 2;  // That of a plain "time".
constexpr int kOwnNameFit = 5;
constexpr auto kOtherNames = std::to_array<KnownName>({{"timestamp", kArrivalRole, 4},
                                                       {"ts", kArrivalRole, 3},
                                                       {"datetime", kArrivalRole, 3},
                                                       {"time", kArrivalRole, kVagueFit},
                                                       {"date", kArrivalRole, 1},
                                                       {"startedat", kStartRole, 4},
                                                       {"begin", kStartRole, 4},
                                                       {"endedat", kEndRole, 4},
                                                       {"finishedat", kEndRole, 4},
                                                       {"finish", kEndRole, 4}});

// 0 is no fit.
int fit_by_itself(const Heading& heading, std::size_t role) {
  const std::string name = kRoles.at(role);
  if (heading.stem == name || heading.stem == name + "time")
    return kOwnNameFit + (heading.unit ? 1 : 0);
  const auto* known = std::ranges::find(kOtherNames, heading.stem, &KnownName::stem);
  return known != kOtherNames.end() && known->role == role ? known->fit : 0;
}

void drop_needless(Columns& columns, const ColumnMap& map, int arrival_fit) {
  const auto drop_if = [&](Role role, bool needless) {
    if (needless && !map[role]) columns[role].reset();
  };
  drop_if(kArrivalRole, columns[kStartRole] && arrival_fit < (map[kStartRole] ? kOwnNameFit : 4));
  const bool has_cpu = columns[kCpuRole].has_value();
  const bool has_wait = columns[kWaitRole].has_value();
  // Unless it is counted from a start, a duration may include time in a queue.
  const bool no_length = (has_cpu && has_wait) ||
                         ((has_cpu || has_wait) && columns[kArrivalRole] && !columns[kStartRole]);
  const bool has_beginning = columns[kArrivalRole] || columns[kStartRole];
  drop_if(kDurationRole, no_length || (has_beginning && map[kEndRole] && columns[kEndRole]));
  drop_if(kEndRole, has_beginning && (no_length || columns[kDurationRole]));
  drop_if(kStartRole, columns[kArrivalRole] && !columns[kEndRole]);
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
    if (normalized(name) != "none") column.name = trimmed(name);
    place = column;
  }
  return map;
}

Columns match_columns(std::span<const std::string> header, const ColumnMap& map) {
  Columns columns;
  ByRole<int> best{};
  for (std::size_t index = 0; index < header.size(); ++index) {
    const Heading heading = read_heading(header[index]);
    ByRole<int> fits{};
    for (std::size_t role = 0; role < kRoles.size(); ++role) {
      if (!map[role] || map[role]->name.empty()) continue;
      fits[role] = fit_as_named(header[index], heading, map[role]->name);
    }
    const bool named = fits != ByRole<int>{};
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
  if (auto& arrival = columns[kArrivalRole]; arrival && !map[kArrivalRole]) {
    arrival->may_be_duration = best[kArrivalRole] == kVagueFit;
  }
  drop_needless(columns, map, best[kArrivalRole]);
  return columns;
}

std::optional<Role> stamp_role(const Columns& columns) {
  if (columns[kArrivalRole]) return kArrivalRole;
  if (columns[kStartRole]) return kStartRole;
  return columns[kEndRole] && columns[kDurationRole] ? std::optional(kEndRole) : std::nullopt;
}

std::optional<std::size_t> find_day_column(std::span<const std::string> header) {
  const auto found = std::ranges::find(
      header, "date", [](const std::string& name) { return read_heading(name).whole; });
  return found == header.end() ? std::nullopt : std::optional<std::size_t>(found - header.begin());
}

std::optional<std::string> pair_to_use(const std::string& name, bool has_unit,
                                       const Columns& columns, const ColumnMap& map) {
  const std::vector<std::string> words = words_of(name);
  const auto says = [&](std::initializer_list<std::string_view> some) {
    return std::ranges::find_first_of(words, some) != words.end();
  };
  const Heading heading = read_heading(name);
  has_unit = has_unit || heading.unit;
  const bool says_cpu = says({"cpu", "compute", "computing"});
  const bool says_wait = says({"wait", "waiting", "iowait", "sleep", "blocked"});
  const bool says_whole = says({"duration", "elapsed", "latency", "took"});
  const bool is_end = fit_by_itself(heading, kEndRole) > 0;
  if (says({"queue", "queued", "timeout", "at", "timestamp", "ts", "arrival", "start", "begin"}) &&
      !is_end)
    return std::nullopt;
  const bool says_time = says({"time"}) && words.size() > 1;
  if (!has_unit && !says_wait && !says_whole && !is_end && !says_time) return std::nullopt;

  const bool is_whole =
      says_whole || says({"total", "response", "request", "service"}) || heading.stem == "time";
  const Role role = is_end                   ? kEndRole
                    : says_cpu               ? kCpuRole
                    : says_wait || !is_whole ? kWaitRole
                                             : kDurationRole;
  const bool has_length =
      columns[kDurationRole] || columns[kEndRole] || (columns[kCpuRole] && columns[kWaitRole]);
  const bool has_place = role == kEndRole || role == kDurationRole
                             ? !has_length
                             : !columns[role] || says_cpu || says_wait;
  // What --columns says of a role is the user's choice.
  if (!has_place || map[role]) return std::nullopt;
  // These would end the name, and punctuation does not count when it is matched.
  std::string typable = name;
  std::ranges::replace_if(typable, boost::is_any_of(",:"), ' ');
  return fmt::format("{}={}{}", kRoles[role], typable, has_unit || is_end ? "" : ":ms");
}

}  // namespace poolbench::detail
