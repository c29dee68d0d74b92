// More tasks throw than there are workers. Each error must arrive, and each worker survive.

#include "harness/check/scenario.hpp"
#include "harness/check/tasks.hpp"

namespace poolbench::detail::check {
namespace {

struct PlantedError : std::runtime_error {
  PlantedError() : std::runtime_error("thrown on purpose by poolbench check") {}
};

void check_futures_carry_errors(Probe& probe, Pool& pool, unsigned tasks) {
  for (unsigned i = 0; i < tasks; ++i) {
    // Shared, so that the exception outlives the look at it whichever thread lets go last.
    const std::shared_future<void> future = pool.submit([] { throw PlantedError(); });
    probe.require([&] { return future.wait_for(0s) == std::future_status::ready; },
                  "the future of a task that threw never became ready");
    try {
      future.get();
    } catch (const PlantedError&) {
      continue;
    }
    probe.fail("the future of a task that threw holds no exception", "the exception is swallowed");
  }
}

void exceptions(Probe& probe) {
  for (const unsigned workers : {1U, 3U}) {
    Counter handled(probe);
    unsigned thrown = 0;
    const auto pool = probe.make(workers);
    if (probe.offers().exception_handler) {
      pool->set_exception_handler([&](const std::exception_ptr& error) {
        if (!error) probe.fail("the handler was given no exception");
        handled.add();
      });
    }
    probe.repeat(30ms, [&] {
      if (probe.offers().submit) check_futures_carry_errors(probe, *pool, workers + 1);
      if (probe.offers().exception_handler) {
        for (unsigned i = 0; i <= workers; ++i, ++thrown) pool->post([] { throw PlantedError(); });
        handled.require(thrown, "exceptions reached the handler");
      }
      probe.set_circumstance("after tasks threw, ");
      check_full_width(probe, *pool, workers);
      probe.set_circumstance("");
    });
    probe.destroy(*pool);
  }
}

}  // namespace

extern const Scenario kExceptions{
    "exceptions",
    [](const Subject& subject) {
      return subject.offers.submit || subject.offers.exception_handler
                 ? needs_workers(subject)
                 : "has neither submit nor set_exception_handler";
    },
    exceptions, "an exception leaves the worker's loop, which ends the thread or the program"};

}  // namespace poolbench::detail::check
