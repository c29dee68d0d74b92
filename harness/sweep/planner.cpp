#include "harness/sweep/planner.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/clocks.hpp"
#include "harness/pools/registry.hpp"
#include "harness/trial/replay.hpp"

namespace poolbench::detail {
namespace {

void add_parameters(Json& json, const char* prefix, const ParameterSet& set) {
  for (const auto& [key, value] : set.resolved()) {
    json[prefix + key] = std::visit([](const auto& each) { return Json(each); }, value);
  }
}

template <class Item>
void replace_if_given(std::vector<Item>& standing, const std::vector<Item>& given) {
  if (!given.empty()) standing = given;
}

}  // namespace

double ideal_throughput(const Demand& demand, unsigned workers, unsigned cores) {
  return 1 / std::max(to_seconds(demand.wall) / workers, to_seconds(demand.cpu) / cores);
}

Planner::Planner(Selection selection, unsigned cores, double step_ns, TrialRunner run_trial)
    : selection_(std::move(selection)),
      cores_(cores),
      step_ns_(step_ns),
      run_trial_(std::move(run_trial)) {
  if (!selection_.trace) return;
  trace_ = std::make_shared<const Trace>(load_trace(*selection_.trace));
  if (trace_->due.back() > std::chrono::hours(24)) {
    throw UsageError("one replay of the trace would take over 24 hours; raise --speed");
  }
  if (!trace_->has_service_times() && selection_.workloads.empty()) {
    throw UsageError("the trace has no CPU or wait times, so choose its tasks with --workloads");
  }
}

std::string Planner::with_defaults(const std::string& workload) const {
  ParameterSet typed(workload);
  std::string label = workload.substr(0, workload.find_last_not_of(':') + 1);
  for (const auto& [key, value] : selection_.workload_defaults) {
    if (!Parameters(typed).has(key)) label += fmt::format(":{}={}", key, value);
  }
  return label;
}

const ConfiguredWorkload& Planner::load(const std::string& workload) {
  if (!loads_.contains(workload)) {
    loads_.emplace(workload, configure_load(with_defaults(workload), trace_));
  }
  return loads_.at(workload);
}

PlannedCell Planner::cell(const std::string& pool, const std::string& workload, unsigned workers,
                          std::chrono::nanoseconds duration) {
  const ConfiguredPool configured = configure_pool(pool, std::max(workers, 1U));
  const ConfiguredWorkload& body = load(workload);
  const bool baseline = configured.entry->traits.baseline;
  PlannedCell cell{.spec = {.pool = pool,
                            .workload = with_defaults(workload),
                            .workers = baseline ? 0 : workers,
                            .phases = {selection_.phases.throughput && body.shape.throughput_phase,
                                       selection_.phases.latency && body.shape.latency_phase},
                            .duration = duration,
                            .trace = selection_.trace,
                            .seed = selection_.seed,
                            .step_ns = step_ns_},
                   .workload = workload,
                   .parameters = Json::object(),
                   .workload_version = body.entry->version,
                   .supported = !body.shape.needs_fork_join || configured.entry->fork_join,
                   .computes = body.entry->kind == WorkloadKind::cpu,
                   .baseline = baseline};
  add_parameters(cell.parameters, "pool.", configured.parameters);
  add_parameters(cell.parameters, "", body.parameters);
  if (trace_) {
    for (const char* unused : {"rate", "arrivals", "burst"}) cell.parameters.erase(unused);
    cell.parameters["trace_tasks"] = trace_->due.size();
    cell.parameters["trace_span_ns"] = trace_->due.back().count();
  }
  budget(cell);
  return cell;
}

void Planner::budget(PlannedCell& cell) {
  const ConfiguredWorkload& body = load(cell.workload);
  TrialSpec& spec = cell.spec;
  std::chrono::nanoseconds latency_length = spec.duration;
  double rate = spec.rate > 0 ? spec.rate : body.arrivals.rate;
  if (trace_) {
    latency_length = replay_length(*trace_);
  } else if (const auto& surge = body.shape.surge) {
    latency_length = surge->length;
    rate = std::max(rate, surge->rate);
  }
  const double arrivals =
      trace_ ? static_cast<double>(trace_->due.size()) : rate * to_seconds(latency_length);
  if (spec.phases.latency && arrivals > kMostArrivals) {
    throw UsageError(fmt::format(
        "{} would have {} arrivals in one phase, and the limit is {}; lower the rate or --duration",
        cell.workload, show_count(arrivals), show_count(kMostArrivals)));
  }
  const auto measuring = (spec.phases.throughput ? spec.duration * 6 / 5 : spec.duration * 0) +
                         (spec.phases.latency ? latency_length * 11 / 10 : spec.duration * 0);
  // Reading and sorting take up to two microseconds for each arrival.
  const std::chrono::microseconds bookkeeping(
      trace_ || spec.phases.latency
          ? static_cast<std::int64_t>(trace_ ? 2 * arrivals : arrivals / 2)
          : 0);
  cell.expected_s = cell.supported ? to_seconds(measuring + bookkeeping) + 0.03 : 0;
  spec.timeout = selection_.timeout.value_or(std::chrono::ceil<std::chrono::seconds>(
      std::chrono::seconds(9) + 3 * measuring + 10 * bookkeeping + 12 * body.shape.longest_task));
  if (spec.timeout <= measuring) {
    throw UsageError(fmt::format("--timeout {} is shorter than a trial of {}, which takes {}",
                                 spell_duration(spec.timeout), cell.workload,
                                 show_ns(FractionalNs(measuring).count())));
  }
}

void Planner::add_section(Plan& plan, const Section& section, bool is_extra) {
  for (const std::string& workload : section.workloads) {
    const WorkloadEntry& entry = *load(workload).entry;
    const bool computes = entry.kind == WorkloadKind::cpu;
    const std::size_t cells_before = plan.cells.size();
    for (const std::string& pool : section.pools) {
      for (const unsigned workers : computes ? section.cpu_threads : section.io_threads) {
        PlannedCell next =
            cell(pool, workload, workers, std::chrono::nanoseconds(plan.duration_ns));
        if (!next.spec.phases.throughput && !next.spec.phases.latency) continue;
        const std::string label = fmt::format("{} on {}", pool, workload);
        const auto [known, added] = label_by_identity_.emplace(next.identity(), label);
        if (!added && known->second != label && !is_extra) {
          throw UsageError(fmt::format("{} is the same as {}", label, known->second));
        }
        if (added) plan.cells.push_back(std::move(next));
        if (plan.cells.size() * plan.rounds > kMostTrials) {
          throw UsageError(fmt::format("the plan has more than {} trials", kMostTrials));
        }
      }
    }
    if (plan.cells.size() > cells_before) {
      plan.workloads.push_back({workload, entry.description, computes ? "cpu" : "io"});
    }
  }
}

Plan Planner::outline(const Preset& preset) {
  Plan plan;
  plan.rounds = selection_.rounds.value_or(preset.rounds);
  plan.duration_ns = selection_.duration.value_or(preset.duration).count();
  plan.timeout_ns = selection_.timeout.value_or(std::chrono::nanoseconds()).count();
  plan.seed = selection_.seed;
  plan.load = selection_.load;
  plan.step_ns = step_ns_;

  Section main = preset.main;
  replace_if_given(main.pools, selection_.pools);
  replace_if_given(main.workloads, selection_.workloads);
  replace_if_given(main.cpu_threads, selection_.threads);
  replace_if_given(main.io_threads, selection_.threads);
  if (trace_) {
    plan.trace = {{"file", selection_.trace->file},
                  {"columns", selection_.trace->columns},
                  {"speed", selection_.trace->speed},
                  {"tasks", trace_->due.size()},
                  {"span_s", to_seconds(trace_->due.back())}};
  }
  if (trace_ && trace_->has_service_times()) {
    main.workloads = {kReplayName};
    if (!selection_.workloads.empty()) {
      plan.warnings.emplace_back(
          "The trace has its own service times, so --workloads is not used.");
    }
  }
  label_by_identity_.clear();
  add_section(plan, main, false);
  if (selection_.pools.empty() && selection_.workloads.empty() && !trace_) {
    for (const Section& extra : preset.extras) add_section(plan, extra, true);
  }
  if (plan.cells.empty()) throw UsageError("none of these workloads has the chosen phase");
  return plan;
}

std::optional<Demand> Planner::demand(const std::string& workload) {
  const Shape& shape = load(workload).shape;
  if (!shape.has_ideal) return std::nullopt;
  if (shape.demand) return shape.demand;
  const auto [known, is_new] = demands_.try_emplace(workload);
  // The best of three, because noise only ever adds time.
  for (int attempt = 0; is_new && attempt < 3; ++attempt) {
    ParameterSet typed(workload);
    const TrialResult alone =
        run_trial_({.pool = "inline",
                    .workload = workload,
                    .phases = {.latency = false},
                    .duration = std::chrono::milliseconds(50),
                    .step_ns = step_ns_,
                    .timeout = std::chrono::seconds(10) + 4 * shape.longest_task});
    if (!has_figures(alone.status)) break;
    const double producers = Parameters(typed).number("producers", 1, 1, kMostProducers);
    const FractionalNs cpu(alone.value("cpu_ns_per_task"));
    const bool computes = load(workload).entry->kind == WorkloadKind::cpu;
    const Demand seen{cpu, computes ? cpu : FractionalNs(producers * alone.real_time_ns())};
    if (!known->second || seen.wall < known->second->wall) known->second = seen;
  }
  return known->second;
}

void Planner::complete(Plan& plan) {
  for (PlannedCell& cell : plan.cells) {
    const std::optional<Demand> need = demand(cell.workload);
    if (need) {
      cell.ideal_tasks_per_s =
          ideal_throughput(*need, cell.baseline ? 1 : cell.spec.workers, cores_);
    }
    ParameterSet typed(cell.workload);
    if (plan.load > 0 && cell.spec.phases.latency && !Parameters(typed).has("rate")) {
      if (need) {
        const auto size = static_cast<double>(load(cell.workload).shape.tasks_per_arrival);
        cell.spec.rate =
            std::clamp(plan.load * cell.ideal_tasks_per_s / size, kLeastRate, kMostRate);
        cell.parameters.erase("rate");
        cell.parameters["load"] = plan.load;
        budget(cell);
      } else {
        const std::string warning =
            fmt::format("{} has no ideal capacity for --load to scale, so it keeps its own rate.",
                        cell.workload);
        if (plan.warnings.empty() || plan.warnings.back() != warning)
          plan.warnings.push_back(warning);
      }
    }
    if (cell.baseline) cell.ideal_tasks_per_s = 0;
  }
}

}  // namespace poolbench::detail
