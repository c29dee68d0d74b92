#include "workloads/bodies/steps.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/usage_error.hpp"
#include "tests/parsers/property.hpp"
#include "workloads/bodies/steps_cost.hpp"

namespace poolbench::test {
namespace {

using detail::parse_steps;
using detail::RequestStep;

std::string steps_error(const std::string& text) {
  try {
    parse_steps("steps", text);
  } catch (const detail::UsageError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Steps, ReadAsTheManualSays) {
  using enum RequestStep::Kind;
  using std::chrono::microseconds;
  const auto [root, locks] = parse_steps(
      "steps", "cpu(30us)>all(3*cpu(10us),io(2ms))>oneof(75%:lock(5us),25%:lock(1us,DB))");
  const RequestStep fan_out{
      .kind = all, .parts = {{.time = microseconds(10), .copies = 3}, {io, microseconds(2000)}}};
  const RequestStep mix{
      .kind = oneof,
      .parts = {{.kind = lock, .time = microseconds(5), .share = 0.75},
                {.kind = lock, .time = microseconds(1), .lock = 1, .share = 0.25}}};
  EXPECT_TRUE(root ==
              (RequestStep{.kind = sequence, .parts = {{cpu, microseconds(30)}, fan_out, mix}}));
  EXPECT_EQ(locks, (std::vector<std::string>{"", "db"}));
  EXPECT_TRUE(parse_steps("", "2*cpu(1us)>wait(1ms)").root ==
              parse_steps("", "all(2*cpu(1us))>wait(1ms)").root);
}

TEST(Steps, AMistakeIsPointedAt) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "character 1 of '[here]': expected a step"},
           {"cpu(1us)>", "character 10 of 'cpu(1us)>[here]': expected a step"},
           {"cpu(1us)>wiat(1ms)", "'cpu(1us)>[here]wiat(1ms)': unknown step 'wiat'"},
           {"cpu(1us)wait(1ms)", "'cpu(1us)[here]wait(1ms)': expected '>' or the end"},
           {"cpu(30)", "'cpu([here]30)': a time must be a duration with a unit"},
           {"cpu(11s)", "'cpu([here]11s)': a time must be"},
           {"all(cpu(1us),io(1ms)", "io(1ms)[here]': expected '>', ',' or ')'"},
           {"cpu(1us,a)", "'cpu(1us[here],a)': expected ')'"},
           {"lock(1us,)", "'lock(1us,[here])': expected a lock's name"},
           {"0*cpu(1us)", "'[here]0*cpu(1us)': a count must be a whole number from 1 to 1000"},
           {"oneof(90%:io(1s),5%:io(2s))", "the shares add up to 95%, not to 100%"},
           {"oneof(0%:io(1s))", "the shares add up to 0%"},
           {"lock(1us,\u00e9)x", "character 12 of"}}) {
    EXPECT_THAT(steps_error(text), testing::HasSubstr(message));
  }
}

TEST(Steps, EachLimitIsExact) {
  const auto nested = [](int depth) {
    return repeated("(", depth) + "cpu(1us)" + repeated(")", depth);
  };
  const std::string most_steps = "1000*(" + repeated("io(0)>", 9) + "io(0))";
  const std::string longest = "cpu(1us)" + repeated(" ", 1992);
  for (const auto& [fits, too_much, limit] : std::vector<std::array<std::string, 3>>{
           {nested(16), nested(17), "16 levels"},
           {"10*100*io(0)", "all(10*100*io(0),io(0))", "1000 tasks"},
           {most_steps, most_steps + ">io(0)", "10000 steps"},
           {longest, longest + " ", "2000 characters"}}) {
    EXPECT_EQ(steps_error(fits), "accepted");
    EXPECT_THAT(steps_error(too_much), testing::HasSubstr("over the limit of " + limit));
  }
}

// A text, and what it should cost in microseconds, worked out while it is written.
struct Written {
  std::string text;
  double cpu = 0;
  double wall = 0;
  double path = 0;
  double tasks = 0;

  void add(const Written& part, double times) {
    text += part.text;
    cpu += times * part.cpu;
    wall += times * part.wall;
    tasks += times * part.tasks;
  }
};

std::string padded(const std::string& sign) {
  return pick_one({"", " "}) + sign + pick_one({"", "", " ", "\n\t"});
}

Written write_step() {
  const auto kind = pick(0, 4);
  const auto time = static_cast<double>(pick(0, 5000));
  const std::string name = std::array{"cpu", "LOCK", "Wait", "io"}.at(kind);
  const std::string lock = kind == 1 ? pick_one({"", ",a", ", b b "}) : "";
  return {fmt::format("{}{}{}us{}{}", name, padded("("), time, lock, padded(")")),
          kind < 2 ? time : 0, kind < 3 ? time : 0, time, kind == 3 ? 1.0 : 0};
}

Written write_steps(int depth) {
  const auto form = depth == 0 ? 0 : pick(0, 4);
  if (form == 0) return write_step();
  const Written a = write_steps(depth - 1);
  const Written b = write_steps(depth - 1);
  Written whole;
  if (form == 1) {
    whole = {"(", 0, 0, a.path + b.path};
    whole.add(a, 1);
    whole.text += padded(">");
    whole.add(b, 1);
  } else if (form == 2) {
    // A branch that is an `all` itself is no task: only its parts are.
    const auto copies = static_cast<double>(pick(1, 4));
    const auto own_task = [](const Written& part) { return part.text.starts_with("all") ? 0 : 1; };
    whole = {fmt::format("all({}{}", copies, padded("*")), 0, 0, std::max(a.path, b.path),
             copies * own_task(a) + own_task(b)};
    whole.add(a, copies);
    whole.text += padded(",");
    whole.add(b, 1);
  } else {
    const auto percent = pick(1, 100);
    const double share = static_cast<double>(percent) / 100;
    whole = {fmt::format("oneof({}%{}", percent, padded(":")), 0, 0,
             share * a.path + (1 - share) * b.path};
    whole.add(a, share);
    whole.text += fmt::format(",{}%:", 100 - percent);
    whole.add(b, 1 - share);
  }
  whole.text += padded(")");
  return whole;
}

TEST(Steps, AnyShapeCostsWhatItsTextSays) {
  expect_property([] {
    const Written written = write_steps(4);
    RC_LOG() << written.text;
    const auto [demand, shape] = mean_cost(parse_steps("steps", written.text));
    const double error = std::abs(demand.cpu.count() / 1e3 - written.cpu) +
                         std::abs(demand.wall.count() / 1e3 - written.wall) +
                         std::abs(demand.path.count() / 1e3 - written.path) +
                         std::abs(shape.tasks - 1 - written.tasks);
    RC_ASSERT(error < 1e-6);
  });
}

TEST(Steps, AStraySignIsReportedNoEarlierThanItsStep) {
  expect_property([] {
    const std::string sound = write_steps(2).text + ">";
    const std::string rest = write_steps(2).text;
    const auto place = pick(0, std::ssize(rest) + 1);
    const std::string text =
        sound + rest.substr(0, place) + pick_one({"(", ")", "*", ">>"}) + rest.substr(place);
    const std::string error = steps_error(text);
    RC_LOG() << error;
    const std::string opening = "steps, at character ";
    RC_ASSERT(error.starts_with(opening) && error.find('\n') == std::string::npos);
    RC_ASSERT(std::stoul(error.substr(opening.size())) > sound.size());
  });
}

}  // namespace
}  // namespace poolbench::test
