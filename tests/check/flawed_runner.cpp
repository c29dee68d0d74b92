#include <poolbench/register.hpp>

#include "tests/check/flawed_pool.hpp"
#include "tests/check/tenant_pool.hpp"

namespace poolbench::test {
namespace {

class PostOnly {
 public:
  explicit PostOnly(unsigned workers) : pool_(workers) {}
  void post(std::function<void()> task) { pool_.post(std::move(task)); }

 private:
  FlawedPool pool_;
};

// Correct, but each post takes a while. It has a parameter and no vet_for_check.
class Slow {
 public:
  using Delay = std::chrono::nanoseconds;

  static std::pair<unsigned, Delay> configure(unsigned workers, Parameters& parameters) {
    return {workers, parameters.duration("delay", std::chrono::milliseconds(200))};
  }
  explicit Slow(std::pair<unsigned, Delay> options)
      : delay_(options.second), pool_(options.first) {}

  void post(std::function<void()> task) {
    std::this_thread::sleep_for(delay_);
    pool_.post(std::move(task));
  }

 private:
  Delay delay_;
  FlawedPool pool_;
};

}  // namespace
}  // namespace poolbench::test

POOLBENCH_POOL("flawed", poolbench::test::FlawedPool);
POOLBENCH_POOL("tenant", poolbench::test::TenantPool);
POOLBENCH_POOL("post-only", poolbench::test::PostOnly);
POOLBENCH_POOL("slow", poolbench::test::Slow);
