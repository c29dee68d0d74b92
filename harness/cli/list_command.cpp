#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <poolbench/default_workers.hpp>

#include "harness/cli/commands.hpp"
#include "harness/pools/registry.hpp"
#include "harness/store/json.hpp"
#include "harness/trial/spec.hpp"
#include "workloads/core/registry.hpp"

namespace poolbench::detail {
namespace {

Json list_pools() {
  constexpr std::array kOrigins{"own", "peer", "baseline", "user"};
  Json list = Json::array();
  const auto add = [&](const PoolEntry& entry, const std::vector<std::string>& parameters) {
    list.push_back({{"name", entry.name},
                    {"description", entry.description},
                    {"origin", kOrigins.at(static_cast<std::size_t>(entry.origin))},
                    {"available", entry.missing_package.empty()},
                    {"parameters", parameters}});
    if (!entry.version.empty()) list.back()["version"] = entry.version;
    if (!entry.missing_package.empty()) list.back()["install"] = entry.missing_package;
  };
  for (const PoolEntry* entry : available_pools()) {
    add(*entry, configure_pool(entry->name, default_workers()).parameters.defaults());
  }
  for (const PoolEntry& entry : pools().all()) {
    if (!entry.missing_package.empty()) add(entry, {});
  }
  return list;
}

Json list_workloads() {
  Json list = Json::array();
  for (const WorkloadEntry& entry : workloads().all()) {
    ParameterSet own(entry.name);
    Parameters parameters(own);
    const double rate = entry.make(parameters)->shape().default_rate;
    parameters.number("rate", rate, rate, rate);
    list.push_back({{"name", entry.name},
                    {"description", entry.description},
                    {"kind", entry.kind == WorkloadKind::cpu ? "cpu" : "io"},
                    {"version", entry.version},
                    {"parameters", own.defaults()}});
  }
  return list;
}

void print_entries(const char* title, const Json& entries) {
  fmt::print("{}\n", title);
  for (const Json& entry : entries) {
    const std::string version = entry.value("version", Json()).is_string() ? entry["version"] : "";
    fmt::print("  {:<16} {}{}\n", entry["name"].get<std::string>(),
               entry["description"].get<std::string>(),
               version.empty() ? "" : " (" + version + ")");
    std::vector<std::string> notes = entry["parameters"];
    if (entry.contains("install")) notes = {"not built: install", entry["install"]};
    if (!notes.empty()) fmt::print("  {:<16}   {}\n", "", fmt::join(notes, " "));
  }
}

Action declare_list(CLI::App& flags) {
  const CLI::Option* json = flags.add_flag("--json")->description("Print one JSON object");
  return [json] {
    const Json all{
        {"protocol", kTrialProtocol}, {"pools", list_pools()}, {"workloads", list_workloads()}};
    if (*json) {
      fmt::print("{}\n", json_text(all, 2));
      return kExitFine;
    }
    print_entries(
        fmt::format("Pools, with their defaults at {} workers", default_workers()).c_str(),
        all["pools"]);
    print_entries("\nWorkloads", all["workloads"]);
    fmt::print(
        "\nEvery workload also takes arrivals=poisson|steady|burst, burst=32 and producers=1.\n"
        "Parameters follow a name: sleep:wait=2ms:dist=exp\n");
    return kExitFine;
  };
}

const bool kListAdded = add_command({"list", 1, "Show the pools and workloads", declare_list});

}  // namespace
}  // namespace poolbench::detail
