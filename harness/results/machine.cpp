#include "harness/results/machine.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <thread>

#include <poolbench/default_workers.hpp>

#include "harness/pools/registry.hpp"
#include "harness/results/build.hpp"

namespace poolbench::detail {
namespace {

std::string cpuinfo(const std::string& key) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return boost::trim_copy(line.substr(line.find(':') + 1));
  }
  return "";
}

bool build_distorts_timing() {
#ifdef __OPTIMIZE__
  return std::string_view(build::kFlags).find("-fsanitize") != std::string_view::npos;
#else
  return true;
#endif
}

}  // namespace

Json machine_context() {
  utsname system{};
  uname(&system);
  Json peers = Json::object();
  for (const PoolEntry* entry : available_pools()) {
    if (entry->origin == Origin::peer) peers[entry->name] = entry->version;
  }
  const std::string model = cpuinfo("model name");  // Arm has none.
  return {{"date", fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
          {"executable", program_invocation_short_name},
          {"cpu_model", model.empty() ? system.machine : model},
          {"num_cpus", std::thread::hardware_concurrency()},
          {"usable_cores", default_workers()},
          {"virtual_machine", cpuinfo("flags").find(" hypervisor") != std::string::npos},
          {"kernel", fmt::format("{} {}", system.sysname, system.release)},
          {"compiler", build::kCompiler},
          {"flags", build::kFlags},
          {"build_type", build::kType},
          {"version", build::kVersion},
          {"commit", build::kCommit},
          {"peers", peers}};
}

std::vector<std::string> differences(const Json& first, const Json& second,
                                     const std::vector<std::string>& keys) {
  std::vector<std::string> sentences;
  for (const std::string& key : keys) {
    const Json before = first.value(key, Json());
    const Json after = second.value(key, Json());
    if (before != after) {
      sentences.push_back(
          fmt::format("{} differs: {} against {}", key, json_text(before), json_text(after)));
    }
  }
  return sentences;
}

Disturbances::Counters Disturbances::read() {
  Counters counters;
  std::ifstream times("/proc/stat");
  std::string word;
  times >> word;
  // Steal is the eighth column; those after it are already counted in the first two.
  for (int column = 0; column < 8 && times >> counters.stolen_ticks; ++column) {
    counters.ticks += counters.stolen_ticks;
  }
  for (const auto& folder : cpu_cgroups()) {
    std::ifstream group(folder / "cpu.stat");
    for (double value = 0; group >> word >> value;) {
      if (word == "nr_throttled") counters.throttled_periods += value;
    }
  }
  return counters;
}

std::vector<std::string> Disturbances::warnings() const {
  const Counters now = read();
  std::vector<std::string> sentences;
  const double stolen = now.stolen_ticks - before_.stolen_ticks;
  if (const double ticks = now.ticks - before_.ticks; ticks >= 100 && stolen > 0.02 * ticks) {
    sentences.push_back(
        fmt::format("The hypervisor took {:.0f}% of the CPU time, which inflates tails; use a "
                    "dedicated machine.",
                    100 * stolen / ticks));
  }
  if (now.throttled_periods > before_.throttled_periods) {
    sentences.emplace_back(
        "The cgroup's CPU quota throttled the run, which inflates tails; raise the quota, or pin "
        "the run to that many CPUs with taskset.");
  }
  if (build_distorts_timing()) {
    sentences.emplace_back(
        "This is a debug or sanitizer build, so its figures say little; use the release preset.");
  }
  return sentences;
}

}  // namespace poolbench::detail
