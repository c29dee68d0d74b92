#include <gmock/gmock.h>

#include "base/files.hpp"
#include "harness/analysis/gate.hpp"
#include "harness/store/flags.hpp"
#include "harness/store/wire.hpp"

namespace poolbench::detail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string wire_fixture(const std::string& name) {
  return read_file(FIXTURES "/wire-1/" + name, 1);
}

TEST(Wire, ReadsWhatTheFirstReleaseSends) {
  const Listing listing = decode_listing(wire_fixture("list.json"));
  EXPECT_EQ(listing.wire_version, kWireVersion);
  EXPECT_EQ(listing.pools.size(), 11U);

  const PlannedCell cell = decode_plan(wire_fixture("describe.json")).cells.at(0);
  EXPECT_EQ(cell.spec.cell.name(), "stealing/spin:work=1us/workers:1");
  EXPECT_EQ(cell.spec.duration, 30ms);
  EXPECT_EQ(std::get<std::int64_t>(cell.settings.pool.at("spin_ns")), 150'000);

  // Its listing implies just the metrics that its trials report.
  const TrialRecord record = decode_record(wire_fixture("trial.json"));
  for (const Metric* metric : all_metrics()) {
    EXPECT_EQ(listing.methods.find(*metric) != nullptr, record.metrics.find(*metric) != nullptr)
        << metric->name;
  }
}

TEST(Wire, TheFirstReleaseSharesEveryMetricButThoseWhoseMethodChanged) {
  std::vector<std::string> warnings;
  const auto shared =
      shared_metrics({gate_on(metrics::kTasksPerS), gate_on(metrics::kPeakThreads),
                      gate_on(metrics::kP99SteadyNs)},
                     decode_listing(wire_fixture("list.json")).methods, own_methods(), warnings);
  ASSERT_EQ(shared.size(), 2U);
  EXPECT_EQ(shared[1].metric, &metrics::kP99SteadyNs);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("peak_threads is left out")));
}

TEST(Wire, APlanKeepsItsLabelsApartFromTheDefaultsOfFlags) {
  const Plan plan{.cells = {{.spec = {.cell = {"mutex", "sleep:rate=7"},
                                      .arrivals = {50, ArrivalPattern::Spacing::burst}}}}};
  const TrialSpec spec = decode_plan(encode(plan)).cells.at(0).spec;
  EXPECT_EQ(spec.cell.workload.text(), "sleep:rate=7");
  EXPECT_EQ(spec_flags(spec).at("workload"), "sleep:rate=7:arrivals=burst");
}

TEST(Wire, ASelectionSurvivesItsFlags) {
  const Flags flags{{"pools", "a:b=1,c"}, {"workloads", "d"},     {"threads", "1,8"},
                    {"rounds", "3"},      {"duration", "1500us"}, {"phases", "latency"},
                    {"rate", "0.1"},      {"arrivals", "steady"}, {"producers", "2"},
                    {"seed", "0"},        {"timeout", "2min"}};
  EXPECT_EQ(selection_flags(parse_selection(flags)), flags);
}

TEST(Metrics, OneThatWasNotMeasuredNeverReadsAsZero) {
  EXPECT_THROW(std::ignore = TrialRecord().metrics.at(metrics::kP99Ns), std::out_of_range);
}

TEST(Files, AFingerprintIsTheCrc64OfXz) {
  EXPECT_EQ(fingerprint({"1234", "56789"}), "995dc9bbdf1939fa");
}

}  // namespace
}  // namespace poolbench::detail
