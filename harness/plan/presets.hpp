#pragma once

#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "base/label.hpp"

namespace poolbench::detail {

/// Every pool with every workload, at the thread counts for the workload's kind.
struct Section {
  std::vector<Label> pools;
  std::vector<Label> workloads;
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

enum class PresetName { quick, standard, full };
inline constexpr std::array kPresetNames{"quick", "standard", "full"};

/// For a machine with that many usable CPUs.
Preset make_preset(PresetName name, unsigned cores);

}  // namespace poolbench::detail
