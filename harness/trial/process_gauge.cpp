#include <sys/resource.h>

#include <fstream>

#include "harness/trial/gauge.hpp"

namespace poolbench::detail {
namespace {

void gauge_process(const Recording& recording, TrialRecord& result) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  result.metrics[metrics::kContextSwitches] =
      static_cast<double>(usage.ru_nvcsw + usage.ru_nivcsw -
                          (recording.testimony ? recording.testimony->context_switches : 0));
  // ru_maxrss would include the parent's memory, from before the exec.
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kib = 0; word == "VmHWM:" && status >> kib) {
      double& peak = result.metrics[metrics::kPeakRssBytes];
      peak = std::max(peak, kib * 1024);
    }
  }
}

const bool kProcessGaugeAdded = add_gauge(gauge_process);

}  // namespace
}  // namespace poolbench::detail
