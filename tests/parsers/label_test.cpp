#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "tests/parsers/property.hpp"
#include "workloads/core/parameter_set.hpp"

namespace poolbench::test {
namespace {

using detail::ParameterSet;
using detail::ResolvedParameters;

ResolvedParameters resolve_label(const std::string& label) {
  ParameterSet set(label);
  Parameters parameters(set);
  parameters.integer("queue", 64, 0, 1000);
  parameters.duration("wait", std::chrono::milliseconds(1));
  parameters.choice("dist", {"fixed", "exp"});
  parameters.text("dir", "here");
  set.reject_unknown_keys();
  return set.resolved();
}

TEST(Label, SaysWhatIsWrong) {
  for (const auto& fault : std::map<std::string, std::string>{
           {":queue=1", "has no name"},
           {"a:queue", "not of the form key=value"},
           {"a:=1", "not of the form key=value"},
           {"a:queue=1:QUEUE=2", "gives 'queue' twice"},
           {"a:queu=1", "did you mean 'queue'?"},
           {"a:queue=", "a:queue must be a whole number from 0 to 1000"},
           {"a:queue=1001", "a:queue must be a whole number from 0 to 1000"},
           {"a:wait=5", "a:wait must be a duration with a unit"},
           {"a:dist=expo", "did you mean 'exp'?"}}) {
    EXPECT_THAT([&] { resolve_label(fault.first); },
                testing::ThrowsMessage<detail::UsageError>(testing::HasSubstr(fault.second)));
  }
}

TEST(Label, SeparatorsInsideBracketsDoNotSplit) {
  using Items = std::vector<std::string>;
  const auto items = [](const char* list) { return detail::split_list("--workloads", list); };
  EXPECT_EQ(items("a:x=all(b(1,2),c), d,"), (Items{"a:x=all(b(1,2),c)", "d"}));
  EXPECT_EQ(items("a:x=all(b(1),c(2),d"), (Items{"a:x=all(b(1),c(2),d"}));
  EXPECT_EQ(items("a:dir=/x),b:dir=/y(,c"), (Items{"a:dir=/x)", "b:dir=/y(", "c"}));
  const auto resolved = resolve_label("a:dir=oneof(9%:b(1),91%:c):queue=7");
  EXPECT_EQ(std::get<std::string>(resolved.at("dir")), "oneof(9%:b(1),91%:c)");
  EXPECT_EQ(std::get<std::int64_t>(resolved.at("queue")), 7);
}

TEST(Label, OrderCaseAndBlanksDoNotMatter) {
  expect_property([] {
    const auto queue = pick(0, 1001);
    const auto wait = pick(0, 1'000'000);
    const auto dir = pick_jumble({"/", "A", "b", "=", "\u00e9", "x y"}, 5);
    struct Pair {
      std::string typed;
      std::string key;
      ResolvedParameters::mapped_type value;
    };
    std::vector<Pair> pairs{
        {fmt::format("{}={}", pick_one({"queue", " Queue "}), queue), "queue", queue},
        {fmt::format("WAIT= {}us", wait), "wait_ns", wait * 1000},
        {"dist=" + pick_one({"exp", "EXP "}), "dist", "exp"},
        {"dir=" + dir, "dir", dir}};
    ResolvedParameters expected{
        {"queue", 64}, {"wait_ns", 1'000'000}, {"dist", "fixed"}, {"dir", "here"}};
    std::string label = pick_one({"pool", " POOL "});
    for (auto left = pick(0, 5); left > 0; --left) {
      const auto pair = pairs.begin() + pick(0, std::ssize(pairs));
      label += ":" + pair->typed;
      expected[pair->key] = pair->value;
      pairs.erase(pair);
    }
    RC_LOG() << label;
    const bool same = resolve_label(label) == expected;
    RC_ASSERT(same);
    RC_ASSERT(ParameterSet(label).name() == "pool");
  });
}

TEST(Label, AnyTextIsInRangeOrRefused) {
  expect_property(
      [] {
        const auto label =
            pick_one({"", "a", "a:queue="}) +
            pick_jumble({":", "=", ":queue=", ":dir=", "9", "99", "-", " ", "\xff"}, 4);
        try {
          const auto queue = std::get<std::int64_t>(resolve_label(label).at("queue"));
          RC_ASSERT(queue >= 0 && queue <= 1000);
        } catch (const detail::UsageError& error) {
          RC_ASSERT(std::string(error.what()).find('\'') != std::string::npos);
        }
      },
      2000);
}

}  // namespace
}  // namespace poolbench::test
