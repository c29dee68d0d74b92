#include <poolbench/detail/pool_entry.hpp>

#ifdef _OPENMP
#include <sched.h>

#include <cstdlib>

#include "pools/adapters/openmp.hpp"
#endif

namespace poolbench::detail {
namespace {

constexpr const char* kDescription = "The compiler's OpenMP, for loops only";

#ifdef _OPENMP
// With OMP_PROC_BIND or OMP_PLACES set, GCC's runtime pins the main thread as soon as it is loaded,
// and every other pool would inherit that one CPU. A .preinit_array runs before any library does.
constinit CpuMask first_affinity{};
void save_affinity() { sched_getaffinity(0, sizeof first_affinity, first_affinity.data()); }
[[gnu::used, gnu::section(".preinit_array")]] void (*const kSaveAffinity)() = save_affinity;

[[gnu::constructor(101)]] void restore_affinity() {
  sched_setaffinity(0, sizeof first_affinity, first_affinity.data());
}

// The runtime takes its settings from the environment, so they are part of what was measured.
std::string version_and_settings() {
  std::string version = std::to_string(_OPENMP);
  for (const char* name : {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME", "OMP_PROC_BIND",
                           "OMP_PLACES", "OMP_DYNAMIC", "OMP_THREAD_LIMIT"}) {
    if (const char* value = std::getenv(name)) {
      version.append(" ").append(name).append("=").append(value);
    }
  }
  return version;
}

struct Registered : OpenMpAdapter {
  using OpenMpAdapter::OpenMpAdapter;

  static constexpr const char* description = kDescription;

  static Options configure(unsigned workers, Parameters& parameters) {
    const auto schedule = parameters.choice("schedule", {"static", "dynamic", "guided"});
    if (schedule == "static") return {workers, Schedule::fixed};
    return {workers, schedule == "dynamic" ? Schedule::dynamic : Schedule::guided};
  }
};

const bool kAdded = add_pool<Registered>("openmp", Origin::peer, version_and_settings());
#else
const bool kAdded = add_pool({"openmp", kDescription, Origin::peer, "", "libomp-dev"});
#endif

}  // namespace
}  // namespace poolbench::detail
