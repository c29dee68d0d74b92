#include <gmock/gmock.h>

#include <random>

#include "base/usage_error.hpp"
#include "harness/cli/gate_flags.hpp"
#include "harness/compare/paired.hpp"
#include "harness/output/gate_output.hpp"

namespace poolbench::detail {
namespace {

using namespace std::chrono_literals;

// Trials of 50 ms on a machine that drifts, with outliers.
class Gate : public testing::Test {
 protected:
  TrialRecord noisy(double speed, double tail) {
    now_ += 50ms;
    const double drift = 1 + 0.3 * std::sin(std::chrono::duration<double>(now_).count());
    const double outlier = random_() % 10 == 0 ? 3 : 1;
    return {.metrics = {{metrics::kTasksPerS,
                         speed * drift / outlier * std::lognormal_distribution(0.0, 0.04)(random_)},
                        {metrics::kP99QuietNs,
                         tail * outlier * std::lognormal_distribution(0.0, 0.3)(random_)}}};
  }

  GateReport run(const TrialRunner& candidate, std::optional<unsigned> pairs = {}) {
    const PairedGate gate{parse_gated_metrics({}), baseline_, candidate,
                          [this] { return now_; }, 1,         pairs};
    return {.rows = gate.run({.cell = {"pool", "work", 1}, .seed = random_()}, kBudgetPerCell)};
  }

  std::map<Verdict, int> verdicts(int runs, double speed, double tail) {
    std::map<Verdict, int> counts;
    while (runs-- > 0)
      ++counts[run([&](const TrialSpec&) { return noisy(speed, tail); }).verdict()];
    return counts;
  }

  std::mt19937_64 random_{11};
  std::chrono::nanoseconds now_{};
  TrialRunner baseline_ = [this](const TrialSpec&) { return noisy(1, 1); };
};

TEST_F(Gate, PassesIdenticalCode) {
  auto counts = verdicts(200, 1, 1);
  EXPECT_EQ(counts[Verdict::regression], 0);
  EXPECT_GE(counts[Verdict::pass], 190);
}

TEST_F(Gate, RarelyErrsEvenRightAtTheMargin) {
  auto counts = verdicts(100, 0.95, 1.25);
  EXPECT_LE(counts[Verdict::regression], 5);
  EXPECT_LE(counts[Verdict::pass], 5);
}

TEST_F(Gate, CatchesALossAndALongerTail) {
  EXPECT_GE(verdicts(50, 0.85, 1)[Verdict::regression], 49);
  EXPECT_GE(verdicts(50, 1, 2)[Verdict::regression], 49);
}

TEST_F(Gate, ShowsAnImprovementAndPasses) {
  const GateReport report = run([&](const TrialSpec&) { return noisy(20, 0.02); });
  EXPECT_EQ(report.rows.at(0).verdict, Verdict::improvement);
  EXPECT_EQ(report.rows.at(1).verdict, Verdict::improvement);
  EXPECT_EQ(report.verdict(), Verdict::pass);
}

TEST_F(Gate, ShowsNoIntervalForTooFewPairs) {
  const std::string text = gate_text(run(baseline_, 3));
  EXPECT_THAT(text, testing::HasSubstr("too few pairs"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("% to ")));
}

TEST_F(Gate, ShowsRawP99AndSaysWhenTooLittleWasQuiet) {
  baseline_ = [](const TrialSpec& spec) {
    EXPECT_TRUE(spec.witness);
    return TrialRecord{.metrics = {{metrics::kTasksPerS, 1}, {metrics::kP99Ns, 2}}, .samples = 600};
  };
  const GateReport report = run(baseline_, 12);
  EXPECT_EQ(report.verdict(), Verdict::inconclusive);
  EXPECT_THAT(report.rows.at(1).reason, testing::HasSubstr("too little of the time was quiet"));
  EXPECT_THAT(gate_text(report), testing::ContainsRegex("p99_ns +not gated"));
}

TEST(GateFlags, AMarginForSteadyP99StillGatesOnIt) {
  const GatedMetric tail = parse_gated_metrics({{"margin", "p99_steady_ns=50%"}}).at(1);
  EXPECT_EQ(tail.metric, &metrics::kP99SteadyNs);
  EXPECT_EQ(tail.margin, 0.5);
}

TEST_F(Gate, NeedsFreshPairsToConfirm) {
  int trials = 0;
  const GateReport report =
      run([&](const TrialSpec&) { return noisy(++trials <= 12 ? 0.1 : 1, 1); }, 12);
  EXPECT_EQ(report.rows.at(0).verdict, Verdict::inconclusive);
  EXPECT_THAT(report.rows.at(0).reason, testing::HasSubstr("did not confirm"));
}

TEST_F(Gate, KeepsToItsBudgetAndNeverPassesOnTooFewPairs) {
  verdicts(1, 0.95, 1.25);
  EXPECT_LE(now_, kBudgetPerCell + 100ms);
  EXPECT_EQ(run([&](const TrialSpec&) { return noisy(9, 0.1); }, 3).verdict(),
            Verdict::inconclusive);
}

TEST_F(Gate, GivesBothSidesTheSameSeedsInBalancedOrder) {
  std::vector<std::pair<char, std::uint64_t>> trials;
  const auto side = [&](char name) {
    return [&, name](const TrialSpec& spec) {
      trials.emplace_back(name, spec.seed);
      return noisy(1, 1);
    };
  };
  baseline_ = side('b');
  run(side('c'), 20);
  ASSERT_EQ(trials.size(), 40U);
  int baseline_first = 0;
  for (std::size_t i = 0; i < trials.size(); i += 2) {
    EXPECT_EQ(trials[i].second, trials[i + 1].second);
    EXPECT_NE(trials[i].first, trials[i + 1].first);
    baseline_first += trials[i].first == 'b' ? 1 : 0;
  }
  EXPECT_EQ(baseline_first, 10);
}

TEST_F(Gate, FailsACandidateThatBreaksIsOverloadedOrSheds) {
  for (const Status status : {Status::timeout, Status::crashed, Status::wrong, Status::unsupported,
                              Status::overloaded, Status::ok}) {
    const auto broken = [&](const TrialSpec&) {
      TrialRecord result = noisy(1, 1);
      result.status = status;
      result.metrics[metrics::kDiscarded] = status == Status::ok ? 3 : 0;
      return result;
    };
    EXPECT_EQ(run(broken).verdict(), Verdict::regression) << name_of(status);
  }
}

TEST_F(Gate, ComparingNothingIsInvalid) {
  EXPECT_EQ(GateReport().verdict(), Verdict::invalid);
  EXPECT_THAT(gate_junit({}, false), testing::HasSubstr("errors=\"1\""));
  baseline_ = [](const TrialSpec&) { return TrialRecord{Status::crashed}; };
  EXPECT_EQ(run([&](const TrialSpec&) { return noisy(1, 1); }).verdict(), Verdict::invalid);
}

TEST_F(Gate, TwoOverloadedSidesAreInconclusiveAndTwoBrokenOnesInvalid) {
  for (const auto& [status, verdict] : {std::pair{Status::overloaded, Verdict::inconclusive},
                                        {Status::timeout, Verdict::invalid}}) {
    baseline_ = [ending = status](const TrialSpec&) { return TrialRecord{ending}; };
    for (int order = 0; order < 8; ++order) EXPECT_EQ(run(baseline_).verdict(), verdict);
  }
}

TEST(Margins, AreParsedAndApplied) {
  const std::string names = "tasks_per_s, P99_NS";
  const std::string margins = "p99_ns=50%";
  const auto gated = parse_gated_metrics({{"metrics", names}, {"margin", margins}});
  EXPECT_EQ(gated.at(0).judge({0.9, 0.85, 0.949}), Verdict::regression);
  EXPECT_EQ(gated.at(0).judge({0.9, 0.85, 0.951}), Verdict::inconclusive);
  EXPECT_EQ(gated.at(1).judge({1.2, 1.1, 1.49}), Verdict::pass);
  EXPECT_NEAR(gated.at(0).detectable({1, 0.9, 1.1}), 1 - 0.95 / 1.1, 1e-12);
  for (const std::string bad : {"p99_ns=5", "p50_ns=5%", "tasks_per_s=100%", "5%"}) {
    EXPECT_THROW((parse_gated_metrics({{"metrics", names}, {"margin", bad}})), UsageError) << bad;
  }
}

}  // namespace
}  // namespace poolbench::detail
