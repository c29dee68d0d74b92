#pragma once

#include <functional>
#include <unsupported/Eigen/CXX11/ThreadPool>
#include <utility>

namespace poolbench::detail {

class EigenAdapter {
 public:
  // Each worker's queue has 1,024 places, and chance may send the whole backlog to one of them.
  static constexpr int kPeerBacklog = 1000;

  explicit EigenAdapter(unsigned workers) : pool_(static_cast<int>(workers)) {}

  // On a worker this uses that worker's own queue. Where the queue is full, the caller runs the
  // task; a trial counts that as `ran_inline`.
  void post(std::function<void()> task) { pool_.Schedule(std::move(task)); }

 private:
  Eigen::ThreadPool pool_;
};

}  // namespace poolbench::detail
