#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace poolbench::detail {

/// Every pool with every workload, at the thread counts for the workload's kind.
struct Section {
  std::vector<std::string> pools;
  std::vector<std::string> workloads;
  std::vector<unsigned> cpu_threads;
  std::vector<unsigned> io_threads;
};

/// A command's defaults. A selection replaces parts of `main`, and naming pools or workloads drops
/// the extra sections.
struct Preset {
  Section main;
  std::vector<Section> extras;
  unsigned rounds;
  std::chrono::nanoseconds duration;
};

/// `quick`, `standard` or `full`, for a machine with that many usable CPUs. Throws UsageError.
Preset make_preset(const std::string& name, unsigned cores);

}  // namespace poolbench::detail
