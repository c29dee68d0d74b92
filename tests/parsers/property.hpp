#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace poolbench::test {

/// Checks a RapidCheck property on the same cases every time, however the test is started.
template <class Property>
void expect_property(Property property, int cases = 300) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(),
                                                parameters, silent);
  std::ostringstream account;
  rc::detail::printResultMessage(result, account);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << account.str();
}

/// From `least` up to but not including `end`, at every size of case.
inline std::int64_t pick(std::int64_t least, std::int64_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, end));
}

inline std::string pick_one(const std::vector<std::string>& choices) {
  return choices.at(pick(0, std::ssize(choices)));
}

/// Some of `pieces`, end to end. This comes closer to valid input than random bytes do.
inline std::string pick_jumble(const std::vector<std::string>& pieces, int most) {
  std::string text;
  for (auto left = pick(0, most + 1); left > 0; --left) text += pick_one(pieces);
  return text;
}

}  // namespace poolbench::test
