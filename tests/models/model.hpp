// What a model is, and how it is run.
#pragma once

#include <memory>
#include <string>

#include "tests/models/relacy_sync.hpp"

namespace poolbench::test {

/// One small concurrent program. It is made anew for each schedule, and fails by an assertion, a
/// data race, a deadlock or a leak.
class Model {
 public:
  virtual ~Model() = default;

  /// Runs on each of kThreads threads.
  virtual void thread(unsigned index) = 0;
  /// Runs once they have all returned.
  virtual void after() {}
};

using ModelMaker = std::unique_ptr<Model> (*)();

template <class Concrete>
std::unique_ptr<Model> make() {
  return std::make_unique<Concrete>();
}

/// Waits for a fact about plain variables. It orders no memory, so it hides no missing ordering.
template <class Fact>
void await(Fact holds) {
  while (!holds()) Kernel::get().sleep(&reached);
}

/// Tells `await` to look again.
inline void announce() { Kernel::get().wake(&reached); }

/// Lets other threads run. Unlike a yield, it does not make the caller's next loads fresh.
inline void dawdle(unsigned turns) {
  for (; turns > 0; --turns) rl::ctx().sched();
}

// One suite serves all models, because each instantiates most of Relacy.
struct Suite : rl::test_suite<Suite, kThreads> {
  void thread(unsigned index) { model->thread(index); }
  void after() { model->after(); }

  static inline ModelMaker maker = nullptr;
  Kernel kernel;
  std::unique_ptr<Model> model = maker();
};

/// Tries schedules until one fails, and then says how. Each is seeded by its number, so every call
/// gives the same answer. With `history`, the answer also lists the steps of that schedule.
inline std::string explore(ModelMaker maker, rl::iteration_t schedules, bool history = false) {
  Suite::maker = maker;
  rl::ostringstream log;
  rl::ostringstream state;
  rl::test_params params;
  params.iteration_count = schedules;
  params.execution_depth_limit = 20'000;
  params.output_stream = &log;
  params.progress_stream = &log;
  const auto run = [&] {
    return rl::run_test<Suite, rl::random_scheduler<kThreads>>(params, state, false);
  };
  if (run() == rl::test_result_success) return "";
  std::string failure = std::string(rl::test_result_str(params.test_result)) + " in schedule " +
                        std::to_string(params.stop_iteration);
  if (!history) return failure;
  params.initial_state = state.str();
  params.collect_history = true;
  run();
  return failure + "\n" + log.str().c_str();  // NOLINT(readability-redundant-string-cstr)
}

}  // namespace poolbench::test
