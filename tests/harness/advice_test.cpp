#include <gmock/gmock.h>

#include <numeric>
#include <queue>

#include "harness/advise/sizing.hpp"
#include "harness/analysis/advice.hpp"
#include "harness/output/advice_output.hpp"
#include "harness/trial/samples.hpp"
#include "workloads/core/arrivals.hpp"

namespace poolbench::detail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

SizingTask sizes_from(unsigned least, double budget_ns) {
  SizingTask task{budget_ns, std::vector<unsigned>(1000)};
  std::iota(task.sizes.begin(), task.sizes.end(), least);
  return task;
}

TrialRecord with_p99(double p99, double service = 0) {
  return {.metrics = {{metrics::kP99Ns, p99},
                      {metrics::kP99SteadyNs, p99},
                      {metrics::kServiceP99Ns, service},
                      {metrics::kLagP99Ns, 0},
                      {metrics::kWorkerCores, 0}},
          .samples = 1000};
}

// An ideal queue, for tasks of 10 ms at 1,000 a second.
TrialRecord simulated(unsigned workers, double scale, TrialLength length, std::uint64_t seed) {
  Recording recording{length == TrialLength::screening ? 2s : 10s};
  std::priority_queue<std::chrono::nanoseconds, Schedule, std::greater<>> free_at(
      {}, Schedule(workers));
  for (const auto due : draw_schedule({1000 * scale}, recording.length, seed)) {
    const auto start = std::max(due, free_at.top());
    free_at.pop();
    free_at.push(start + 10ms);
    recording.samples.push_back({due, due, start, start + 10ms});
  }
  TrialRecord result{backlog_grows(recording) ? Status::overloaded : Status::ok};
  add_latency_figures(recording, result);
  result.metrics[metrics::kWorkerCores] = 0;
  return result;
}

TEST(Sizing, AgreesWithQueueingTheoryWhereShortTrialsDoNot) {
  std::map<unsigned, int> picks;
  std::uint64_t seed = 0;
  for (int run = 0; run < 30; ++run) {
    const Sizing sizing =
        size_pool(sizes_from(11, 25e6), [&](unsigned workers, double scale, TrialLength length) {
          return simulated(workers, scale, length, ++seed);
        });
    ++picks[sizing.workers.value()];
    EXPECT_GE(sizing.samples, 20'000U);
    EXPECT_LT(sizing.headroom, *sizing.workers / 10.0);
  }
  EXPECT_GE(picks[12] + picks[13], 29);
  EXPECT_GE(picks[12], 25);
}

TEST(Sizing, SearchesInsteadOfTryingEveryCount) {
  int trials = 0;
  const Sizing sizing =
      size_pool(sizes_from(1, 100), [&](unsigned workers, double scale, TrialLength) {
        ++trials;
        return with_p99(scale * 30'000 / workers);
      });
  EXPECT_EQ(sizing.workers, 300U);
  EXPECT_EQ(sizing.workers_with_headroom, 390U);
  EXPECT_LT(trials, 60);
}

TEST(Sizing, BlamesSheddingAndNotTheHost) {
  const Sizing sizing = size_pool(sizes_from(1, 100), [](unsigned, double, TrialLength length) {
    TrialRecord record = with_p99(50);
    record.metrics[metrics::kDiscarded] = length == TrialLength::confirming ? 3 : 0;
    return record;
  });
  EXPECT_THAT(sizing.reason, HasSubstr("it shed tasks"));
}

TEST(Sizing, DoesNotAddWorkersForTheHostsStalls) {
  const Sizing sizing =
      size_pool(sizes_from(1, 100), [](unsigned workers, double scale, TrialLength) {
        TrialRecord record = with_p99(5000);
        record.metrics[metrics::kP99QuietNs] = scale * 400 / workers;
        return record;
      });
  EXPECT_EQ(sizing.workers, 4U);
  EXPECT_EQ(sizing.p99_ns.median, 5000);
  EXPECT_EQ(sizing.p99_quiet_ns.value().median, 100);
}

TEST(Sizing, FindsANarrowValley) {
  const Sizing sizing = size_pool(sizes_from(1, 100), [](unsigned workers, double, TrialLength) {
    return with_p99(90 + 10 * std::abs(static_cast<int>(workers) - 25));
  });
  EXPECT_EQ(sizing.workers, 24U);
}

TEST(Sizing, HeadroomIsTheHighestRateThatHolds) {
  const Sizing sizing = size_pool(
      sizes_from(1, 100), [](unsigned, double scale, TrialLength) { return with_p99(30 * scale); });
  EXPECT_THAT(sizing.headroom, testing::AllOf(testing::Gt(3.1), testing::Le(10.0 / 3)));
}

// Each worker takes a tenth of the offered load.
Sizing size_for_tenths(Headroom headroom, unsigned most_workers = 1000) {
  SizingTask task = sizes_from(1, 100);
  task.sizes.resize(most_workers);
  task.headroom = headroom;
  return size_pool(task, [](unsigned workers, double scale, TrialLength) {
    return with_p99(scale * 999 / workers);
  });
}

std::string text_for(const Sizing& sizing, Headroom headroom) {
  return advice_text({.offered_per_s = 1000, .pools = {{"mine", sizing, 1}}, .headroom = headroom});
}

TEST(Sizing, ShowsTheSizeForMoreLoadBesideTheSmallest) {
  const Sizing sizing = size_for_tenths({});
  EXPECT_EQ(sizing.workers, 10U);
  EXPECT_EQ(sizing.workers_with_headroom, 13U);
  EXPECT_THAT(text_for(sizing, {}), HasSubstr("Use mine with 10 workers"));
  EXPECT_THAT(text_for(sizing, {}), HasSubstr("For 30% more load (1.30k/s), it needs 13 workers"));

  const Sizing cramped = size_for_tenths({}, 12);
  EXPECT_EQ(cramped.workers, 10U);
  EXPECT_THAT(text_for(cramped, {}), HasSubstr("With 30% more load (1.30k/s), no size"));
}

TEST(Sizing, RequiredHeadroomDecidesThePick) {
  for (const auto& [share, workers] : {std::pair{0.0, 10U}, {0.3, 13U}, {1.0, 20U}}) {
    const Sizing sizing = size_for_tenths({share, true});
    EXPECT_EQ(sizing.workers, workers);
    EXPECT_GE(sizing.headroom, 1 + share);
    EXPECT_EQ(sizing.p99_ns.median, 999.0 / workers) << "the figures are for the offered load";
  }
  EXPECT_FALSE(size_for_tenths({0.3, true}, 12).workers);
}

TEST(Sizing, HeadroomDoesNotExcuseAMissAtTheOfferedLoad) {
  SizingTask task = sizes_from(1, 100);
  task.headroom.required = true;
  // As a pool whose workers fall asleep when they have little to do.
  const Sizing sizing = size_pool(
      task, [](unsigned, double scale, TrialLength) { return with_p99(scale > 1 ? 50 : 200); });
  EXPECT_FALSE(sizing.workers);
  EXPECT_THAT(sizing.reason, HasSubstr("only with the headroom"));
}

TEST(Sizing, SaysWhyNothingFits) {
  const auto reason = [](const TrialRecord& always) {
    const Sizing sizing =
        size_pool(sizes_from(1, 100), [&](unsigned, double, TrialLength) { return always; });
    return sizing.workers ? "it fits" : sizing.reason;
  };
  TrialRecord stalls = with_p99(900);
  stalls.metrics[metrics::kP99SteadyNs] = 50;
  TrialRecord sheds = with_p99(1);
  sheds.metrics[metrics::kRejected] = 1;
  EXPECT_THAT(reason(with_p99(250, 200)), HasSubstr("tasks alone"));
  EXPECT_THAT(reason({Status::overloaded}), HasSubstr("saturated"));
  EXPECT_THAT(reason(stalls), HasSubstr("too noisy"));
  EXPECT_THAT(reason(sheds), HasSubstr("shed"));
}

TEST(Sizing, NeverPicksAPoolThatFailedEvenLate) {
  const Sizing sizing = size_pool(sizes_from(1, 100), [](unsigned, double scale, TrialLength) {
    return scale > 1 ? TrialRecord{Status::wrong, "lost 1"} : with_p99(1);
  });
  EXPECT_FALSE(sizing.workers);
  EXPECT_THAT(sizing.reason, HasSubstr("lost 1"));
}

TEST(Advice, RanksByCpuAndCallsTiesTies) {
  const auto uses = [](unsigned workers, double cores) {
    return Sizing{.workers = workers, .worker_cores = {cores, cores, cores}};
  };
  Advice advice{.pools = {{"never", {}},
                          {"hungry", uses(1, 0.9)},
                          {"big", uses(9, 0.100)},
                          {"small", uses(4, 0.105)}}};
  advice.rank();
  std::vector<std::pair<std::string, unsigned>> order;
  order.reserve(advice.pools.size());
  for (const PoolAdvice& each : advice.pools) order.emplace_back(each.pool, each.rank);
  EXPECT_EQ(order, (decltype(order){{"small", 1}, {"big", 1}, {"hungry", 3}, {"never", 0}}));
  EXPECT_THAT(advice_text(advice),
              HasSubstr("Use small with 4 workers. That is the fewest with which it meets the "
                        "budget; its CPU use could not be told from that of big."));
}

}  // namespace
}  // namespace poolbench::detail
