#include "harness/trace/replay.hpp"

#include "workloads/bodies/waiting.hpp"
#include "workloads/core/cpu_work.hpp"

namespace poolbench::detail {
namespace {

class ReplayWorkload final : public Workload {
 public:
  explicit ReplayWorkload(std::shared_ptr<const Trace> trace) : trace_(std::move(trace)) {}

  [[nodiscard]] Shape shape() const override {
    Shape shape;
    Demand total;
    const std::size_t count = trace_->due.size();
    for (std::size_t task = 0; task < count; ++task) {
      const auto wall = at(trace_->cpu, task) + at(trace_->wait, task);
      total.cpu += at(trace_->cpu, task);
      total.wall += wall;
      shape.longest_task = std::max(shape.longest_task, wall);
    }
    shape.demand = Demand{total.cpu / count, total.wall / count};
    shape.has_ideal = total.wall.count() > 0;
    return shape;
  }

  void prepare(const Environment& environment) override { step_ = environment.step; }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    return compute(steps_for(at(trace_->cpu, id), step_)) && wait_for(at(trace_->wait, id))
               ? Outcome::finished
               : Outcome::wrong;
  }

 private:
  // The throughput phase goes round and round the trace.
  static std::chrono::nanoseconds at(const Schedule& times, std::uint64_t id) {
    return times.empty() ? std::chrono::nanoseconds() : times[id % times.size()];
  }

  std::shared_ptr<const Trace> trace_;
  FractionalNs step_{};
};

}  // namespace

ConfiguredWorkload configure_load(const Label& label, const ArrivalDefaults& defaults,
                                  const std::shared_ptr<const Trace>& trace) {
  if (!trace || !trace->has_service_times()) return configure_workload(label, defaults);
  const WorkloadEntry entry{
      kReplayName, "The tasks of a trace",
      trace->wait.empty() ? WorkloadKind::cpu : WorkloadKind::io, 1,
      [trace](Parameters&) { return std::make_unique<ReplayWorkload>(trace); }};
  return configure_workload(entry, label, defaults);
}

std::chrono::nanoseconds replay_length(const Trace& trace) {
  return std::max<std::chrono::nanoseconds>(trace.due.back(), std::chrono::milliseconds(1));
}

}  // namespace poolbench::detail
