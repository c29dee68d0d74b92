#pragma once

#include <cstdint>
#include <memory>

#include <poolbench/context.hpp>
#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {

/// A workload whose arrivals are requests, which grow into graphs of tasks through a Context.
class RequestWorkload : public Workload {
 public:
  RequestWorkload();
  ~RequestWorkload() override;

  void begin_phase() override { drop_tasks(); }
  Outcome run(TrackedPool& pool, std::uint64_t id) final;

 protected:
  /// Frees the tasks that were cancelled, or that the pool discarded.
  void drop_tasks();

 private:
  friend class RunningTask;
  class PostedTasks;

  /// The first task of a request. Returns whether it succeeded.
  virtual bool begin(std::uint64_t request, poolbench::Context& context) = 0;

  std::unique_ptr<PostedTasks> posted_;
};

}  // namespace poolbench::detail
