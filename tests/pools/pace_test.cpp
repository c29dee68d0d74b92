#include <gtest/gtest.h>

#include <poolbench/detail/stealing/pace.hpp>

namespace poolbench::test {
namespace {

std::int64_t spin_us_after_gaps(int usual_us, int gap_us) {
  detail::stealing::SpinPace pace{std::chrono::microseconds(usual_us)};
  for (int i = 0; i < 200; ++i) pace.waited(std::chrono::microseconds(gap_us));
  return std::chrono::round<std::chrono::microseconds>(pace.budget()).count();
}

TEST(SpinPace, FollowsTheGapsAndNeverExceedsTwiceItsOption) {
  EXPECT_EQ(spin_us_after_gaps(150, 1), 150);
  EXPECT_EQ(spin_us_after_gaps(150, 40), 240);
  EXPECT_EQ(spin_us_after_gaps(150, 70), 300);
  EXPECT_EQ(spin_us_after_gaps(150, 90), 150);
  EXPECT_EQ(spin_us_after_gaps(150, 500), 1);
  EXPECT_EQ(spin_us_after_gaps(0, 1), 0);
}

}  // namespace
}  // namespace poolbench::test
