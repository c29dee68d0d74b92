#include "tests/parsers/property.hpp"

#include <date/date.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/usage_error.hpp"
#include "tests/trace/support.hpp"

namespace poolbench::test {
namespace {

struct Recorded {
  std::int64_t since_epoch;
  std::int64_t wait;
};

// Exact, in a unit of 10^decimals nanoseconds.
std::string decimal_text(std::int64_t count, std::size_t decimals, char mark) {
  std::string digits = fmt::format("{:0{}}", count, decimals + 1);
  if (decimals > 0) digits.insert(digits.size() - decimals, 1, mark);
  return digits;
}

std::string date_text(std::int64_t since_epoch) {
  const auto ahead = pick(-48, 57) * 15;
  const date::sys_time<std::chrono::nanoseconds> local(std::chrono::nanoseconds(since_epoch) +
                                                       std::chrono::minutes(ahead));
  return date::format(pick_one({"%FT%T", "%F %T", "%d.%m.%Y %T", "%d %b %Y %T"}), local) +
         fmt::format("{}{:02}:{:02}", ahead < 0 ? '-' : '+', std::abs(ahead) / 60,
                     std::abs(ahead) % 60);
}

std::string saved_somehow(const std::vector<Recorded>& tasks) {
  const std::string separator = pick_one({",", ";", "\t"});
  const std::string line_end = pick_one({"\n", "\r\n", "\r"});
  const char mark = separator == ";" ? ',' : '.';
  const bool as_dates = pick(0, 2) == 1;
  const bool swapped = pick(0, 2) == 1;
  const auto unit = pick(0, 4);
  const char* unit_name = std::array{"ns", "us", "ms", "s"}.at(unit);

  std::string text = pick_one({"", "\ufeff"}) + pick_one({"", "Monday, all day" + line_end});
  const auto add_row = [&](std::string first, std::string second) {
    if (swapped) std::swap(first, second);
    const std::string quote = pick_one({"", "\""});
    text += fmt::format("{0}{1}{0}{2}{0}{3}{0}{4}", quote, first, separator, second, line_end);
    text += pick_one({"", "", line_end, separator + line_end});
  };
  add_row(pick_one({"arrival_", "ARRIVAL ", "Timestamp-"}) + unit_name,
          fmt::format("Wait ({})", unit_name));
  for (const auto& [since_epoch, wait] : tasks) {
    add_row(as_dates ? date_text(since_epoch) : decimal_text(since_epoch, 3 * unit, mark),
            decimal_text(wait, 3 * unit, mark));
  }
  return text;
}

TEST(TraceProperty, AnyWayOfSavingKeepsEveryNanosecond) {
  expect_property([] {
    const auto start = pick(0, 2) * pick(0, 2'000'000'000'000'000'000);
    const auto span =
        std::array<std::int64_t, 3>{3, 1'000'000, 30'000'000'000'000'000}.at(pick(0, 3));
    std::vector<Recorded> tasks(pick(1, 12));
    for (auto& task : tasks) task = {start + pick(0, span), pick(0, 10'000'000'000)};
    const std::string text = saved_somehow(tasks);
    RC_LOG() << text;

    std::multimap<std::int64_t, std::int64_t> by_arrival;  // Keeps ties in the file's order.
    for (const auto& [since_epoch, wait] : tasks) by_arrival.emplace(since_epoch, wait);
    Counts due;
    Counts waits;
    for (const auto& [since_epoch, wait] : by_arrival) {
      due.push_back(since_epoch - by_arrival.begin()->first);
      waits.push_back(wait);
    }
    const auto trace = load_as({.file = "load.csv", .spread = false}, text);
    RC_ASSERT(counts(trace.due) == due);
    RC_ASSERT(counts(trace.wait) == waits);
    RC_ASSERT(trace.cpu.empty());
  });
}

TEST(TraceProperty, ADamagedFileIsValidOrRefusedByName) {
  expect_property(
      [] {
        std::string text =
            saved_somehow({{1'700'000'000'000'000'000, 1500}, {1'700'000'000'250'000'000, 20}});
        text.replace(pick(0, std::ssize(text)), pick(0, 4),
                     pick_jumble({",", ";", "\"", "\n", "-", ".", ":", "e", "99", " ", "\xff"}, 3));
        RC_LOG() << text;
        try {
          const auto trace = load(text);
          RC_ASSERT(trace.due.at(0).count() == 0);
          RC_ASSERT(std::ranges::is_sorted(trace.due));
          RC_ASSERT(trace.wait.empty() || trace.wait.size() == trace.due.size());
          for (const auto wait : trace.wait) RC_ASSERT(wait.count() >= 0);
        } catch (const detail::UsageError& error) {
          RC_ASSERT(std::string(error.what()).starts_with(testing::TempDir()));
        }
      },
      1000);
}

}  // namespace
}  // namespace poolbench::test
