#include <cmath>
#include <vector>

#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {
namespace {

std::uint32_t primes_by_division(std::uint32_t limit) {
  std::uint32_t count = 0;
  for (std::uint32_t candidate = 2; candidate < limit; ++candidate) {
    std::uint32_t divisor = 2;
    while (divisor * divisor <= candidate && candidate % divisor != 0) ++divisor;
    if (divisor * divisor > candidate) ++count;
  }
  return count;
}

std::uint32_t primes_by_sieve(std::uint32_t limit) {
  std::vector<bool> composite(limit);
  std::uint32_t count = 0;
  for (std::uint32_t number = 2; number < limit; ++number) {
    if (composite[number]) continue;
    ++count;
    for (std::uint32_t multiple = number; multiple < limit; multiple += number) {
      composite[multiple] = true;
    }
  }
  return count;
}

class PrimesWorkload final : public Workload {
 public:
  explicit PrimesWorkload(Parameters& parameters)
      : limit_(parameters.integer("limit", kDefaultLimit, 10, 1'000'000)) {}

  [[nodiscard]] Shape shape() const override {
    // The cost of trial division grows with about this power of the limit.
    const double cost = std::pow(static_cast<double>(limit_) / kDefaultLimit, 1.4);
    return {.default_rate = std::min(20'000.0, std::ceil(3000 / cost))};
  }

  void prepare(const Environment& /*environment*/) override { expected_ = primes_by_sieve(limit_); }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t /*id*/) override {
    return primes_by_division(limit_) == expected_ ? Outcome::finished : Outcome::wrong;
  }

 private:
  static constexpr std::uint32_t kDefaultLimit = 5000;

  std::uint32_t limit_;
  std::uint32_t expected_ = 0;
};

const bool kPrimesAdded = add_workload<PrimesWorkload>(
    "primes", WorkloadKind::cpu, 1, "Counts the primes below a limit by trial division");

}  // namespace
}  // namespace poolbench::detail
