#include <gmock/gmock.h>

#include <set>

#include "harness/analysis/cells.hpp"
#include "harness/analysis/findings.hpp"
#include "harness/model/results.hpp"
#include "harness/plan/planner.hpp"
#include "harness/store/flags.hpp"
#include "harness/sweep/sweep.hpp"

namespace poolbench::detail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TrialRecord speed_of(double tasks_per_s) {
  return {
      .metrics = {{metrics::kTasksPerS, tasks_per_s}, {metrics::kCpuNsPerTask, 1e9 / tasks_per_s}}};
}

Plan plan_of(const Flags& flags, unsigned cores = 2, PresetName preset = PresetName::standard) {
  Planner planner(parse_selection(flags), cores, 1,
                  [](const TrialSpec&) { return speed_of(1000); });
  Plan plan = planner.outline(make_preset(preset, cores));
  planner.complete(plan);
  return plan;
}

Results results_of(const Plan& plan, const TrialRunner& run_trial) {
  std::vector<FinishedTrial> trials;
  run_sweep(plan, {}, run_trial, [&](FinishedTrial trial) { trials.push_back(std::move(trial)); });
  return analyse({.context = {.machine = {.usable_cores = 2}}, .plan = plan, .trials = trials});
}

TEST(Planning, ThreadCountsFollowTheCores) {
  for (const PresetName preset : {PresetName::quick, PresetName::standard, PresetName::full}) {
    for (const unsigned cores : {1, 2, 6, 96}) {
      const Section main = make_preset(preset, cores).main;
      EXPECT_EQ(main.cpu_threads.front(), 1U);
      EXPECT_THAT(main.cpu_threads, testing::Contains(cores));
      EXPECT_GT(main.cpu_threads.back(), cores);
      EXPECT_GE(main.io_threads.back(), 64U);
    }
    EXPECT_FALSE(plan_of({}, 2, preset).cells.empty());
  }
}

TEST(Planning, FlagsSetDefaultsThatALabelOverrides) {
  const Plan plan = plan_of(
      {{"pools", "mutex"}, {"workloads", "spin,sleep:rate=7"}, {"threads", "2"}, {"rate", "50"}});
  EXPECT_EQ(plan.cells.at(0).spec.cell.workload.text(), "spin");
  EXPECT_EQ(std::get<double>(plan.cells.at(0).settings.workload.at("rate")), 50);
  EXPECT_EQ(std::get<double>(plan.cells.at(1).settings.workload.at("rate")), 7);
}

TEST(Planning, LoadIsAShareOfTheIdealAtEachSize) {
  const Plan plan = plan_of({{"pools", "mutex"},
                             {"workloads", "sleep:wait=2ms,primes"},
                             {"threads", "1,8"},
                             {"load", "0.5"}});
  std::vector<double> rates;
  rates.reserve(plan.cells.size());
  for (const PlannedCell& cell : plan.cells) rates.push_back(std::round(cell.spec.rate));
  EXPECT_THAT(rates, ElementsAre(250, 2000, 500, 1000));
}

TEST(Planning, CellsAreMatchedOnResolvedParameters) {
  const auto identity_of = [](const char* workload) {
    const PlannedCell cell =
        plan_of({{"pools", "mutex"}, {"workloads", workload}, {"threads", "1"}}).cells.at(0);
    return identity(cell.spec.cell, cell.settings);
  };
  EXPECT_EQ(identity_of("sleep"), identity_of("SLEEP:dist=fixed:wait=1000us"));
  EXPECT_NE(identity_of("sleep"), identity_of("sleep:wait=2ms"));
  EXPECT_THROW(identity_of("sleep,sleep:wait=1ms"), UsageError);
}

TEST(Planning, ABaselineIsMeasuredOnce) {
  const Plan plan = plan_of({{"pools", "inline"}, {"workloads", "spin"}});
  ASSERT_EQ(plan.cells.size(), 1U);
  EXPECT_EQ(plan.cells[0].spec.cell.workers, 0U);
}

TEST(Sweeping, EachRoundRunsEveryCellOnceInItsOwnOrder) {
  const Plan plan = plan_of(
      {{"pools", "mutex"}, {"workloads", "spin"}, {"threads", "1,2,3,4,5,6"}, {"rounds", "2"}});
  std::map<std::uint64_t, std::vector<unsigned>> by_seed;
  results_of(plan, [&](const TrialSpec& spec) {
    by_seed[spec.seed].push_back(spec.cell.workers);
    return speed_of(1);
  });
  ASSERT_EQ(by_seed.size(), 2U);
  for (const auto& [seed, order] : by_seed)
    EXPECT_THAT(order, testing::UnorderedElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_NE(by_seed.begin()->second, by_seed.rbegin()->second);
}

TEST(Sweeping, AFailureCostsOnlyItsCellAndLeavesItNoFigures) {
  const Plan plan = plan_of({{"pools", "mutex"}, {"workloads", "spin"}, {"threads", "1,2"}});
  int runs = 0;
  const Results results = results_of(plan, [&](const TrialSpec& spec) {
    return spec.cell.workers == 2 && ++runs == 2 ? TrialRecord{Status::wrong, "lost one"}
                                                 : speed_of(5);
  });
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(results.cells.at(0).trials, 5U);
  EXPECT_EQ(results.cells.at(1).status, Status::wrong);
  EXPECT_TRUE(results.cells.at(1).metrics.empty());
  EXPECT_TRUE(results.complete);
}

TEST(Summarizing, AnOverloadedCellKeepsItsThroughputButNoLatency) {
  const TrialRecord fine{
      .metrics = {{metrics::kTasksPerS, 9}, {metrics::kP99Ns, 1}, {metrics::kLagP99Ns, 0}}};
  TrialRecord swamped = fine;
  swamped.status = Status::overloaded;
  EXPECT_EQ(summarize({}, {fine, fine, swamped}, 2).status, Status::ok);
  const Cell cell = summarize({}, {fine, swamped, swamped}, 2);
  EXPECT_EQ(cell.status, Status::overloaded);
  EXPECT_NE(cell.metrics.find(metrics::kTasksPerS), nullptr);
  EXPECT_EQ(cell.metrics.find(metrics::kP99Ns), nullptr);
}

TEST(Findings, NameTheLeaderTiesAndTheKnee) {
  const Plan plan =
      plan_of({{"pools", "mutex,manager,polling"}, {"workloads", "spin"}, {"threads", "1,2,8"}});
  const auto sentences = [&](double manager, double inline_runs) {
    const Results results = results_of(plan, [&](const TrialSpec& spec) {
      const double each = spec.cell.pool == "mutex"     ? 300
                          : spec.cell.pool == "manager" ? manager
                                                        : 100;
      TrialRecord result = speed_of(each * std::min(spec.cell.workers, 2U));
      result.metrics[metrics::kRanInline] = spec.cell.pool == "manager" ? inline_runs : 0;
      return result;
    });
    return findings(results.cells, "spin");
  };
  EXPECT_THAT(
      sentences(200, 0),
      ElementsAre(
          "mutex has the highest throughput: 600/s with 2 workers, 1.50 times better than manager.",
          HasSubstr("More than 2 workers add little for mutex")));
  EXPECT_THAT(sentences(299, 0).front(), HasSubstr("mutex and manager tie"));
  EXPECT_THAT(sentences(900, 1).front(), HasSubstr("mutex has the highest"));
}

TEST(TaskSize, IsTheShortestTaskFromWhichEfficiencyStaysAboveHalf) {
  const Plan plan = plan_of({{"pools", "mutex"},
                             {"workloads", "spin:work=100ns,spin:work=1us,spin:work=10us"},
                             {"threads", "1"}});
  const Results results = results_of(plan, [](const TrialSpec& spec) {
    return speed_of(
        1e9 /
        (FractionalNs(configure_workload(spec.cell.workload).shape.longest_task).count() + 400));
  });
  const TaskSizeCurve& curve = results.task_size.at(0);
  EXPECT_EQ(curve.smallest_ns, 1000);
  EXPECT_NEAR(curve.efficiency_by_ns.at(100).median, 0.2, 1e-9);
}

}  // namespace
}  // namespace poolbench::detail
