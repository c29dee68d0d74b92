#include "workloads/bodies/steps_cost.hpp"

#include <algorithm>

namespace poolbench::detail {
namespace {

// The times that must pass one after the other.
struct Chain {
  FractionalNs path{};
  FractionalNs parked{};
};

// Adds up the steps of the mean request, or with a spread those of a random one.
class CostWalk {
 public:
  CostWalk(const RequestSteps& steps, const Spread* spread) : steps_(steps), spread_(spread) {}

  StepsCost next() {
    cost_ = {};
    locked_.assign(steps_.locks.size(), {});
    const Chain chain = walk(steps_.root, 1);
    cost_.demand.path = chain.path;
    cost_.shape.parked = chain.parked;
    if (!locked_.empty()) cost_.demand.locked = std::ranges::max(locked_);
    return cost_;
  }

  [[nodiscard]] std::uint64_t draws() const { return draws_; }
  [[nodiscard]] bool varies() const { return varies_; }

 private:
  using Kind = RequestStep::Kind;

  // `weight` is how often a request takes this step.
  Chain walk(const RequestStep& step, double weight) {
    if (step.parts.empty()) return spend(step, weight);
    if (step.kind == Kind::oneof && spread_ != nullptr) {
      varies_ = true;
      return walk(step.parts[choose_part(step, draw_fraction(1, draws_++))], weight);
    }
    Chain whole;
    for (const RequestStep& part : step.parts) {
      for (std::size_t copy = 0; copy < part.copies; ++copy) {
        const Chain its = walk(part, weight * part.share);
        if (step.kind == Kind::all) {
          cost_.shape.tasks += weight;
          whole = {std::max(whole.path, its.path), std::max(whole.parked, its.parked)};
        } else {
          whole = {whole.path + part.share * its.path, whole.parked + part.share * its.parked};
        }
      }
    }
    return whole;
  }

  Chain spend(const RequestStep& step, double weight) {
    const FractionalNs time = step.time * (spread_ != nullptr ? spread_->factor(1, draws_++) : 1);
    varies_ = varies_ || time != step.time;
    if (step.kind == Kind::io) {
      cost_.shape.tasks += weight;
      return {time, time};
    }
    cost_.demand.wall += weight * time;
    if (step.kind != Kind::wait) cost_.demand.cpu += weight * time;
    if (step.kind == Kind::lock) locked_[step.lock] += weight * time;
    return {time};
  }

  const RequestSteps& steps_;
  const Spread* spread_;
  StepsCost cost_;
  std::vector<FractionalNs> locked_;
  std::uint64_t draws_ = 0;
  bool varies_ = false;
};

}  // namespace

StepsCost mean_cost(const RequestSteps& steps) { return CostWalk(steps, nullptr).next(); }

std::vector<Demand> sample_demands(const RequestSteps& steps, const Spread& spread) {
  constexpr std::size_t kMostSamples = 50'000;
  constexpr std::uint64_t kMostDraws = 2'000'000;
  CostWalk walk(steps, &spread);
  std::vector<Demand> demands;
  do {
    demands.push_back(walk.next().demand);
  } while (walk.varies() && demands.size() < kMostSamples && walk.draws() < kMostDraws);
  return demands;
}

std::chrono::nanoseconds longest_path(const RequestStep& step) {
  std::chrono::nanoseconds longest = step.time;
  for (const RequestStep& part : step.parts) {
    const auto its = longest_path(part);
    longest = step.kind == RequestStep::Kind::sequence ? longest + its : std::max(longest, its);
  }
  return longest;
}

std::size_t choose_part(const RequestStep& oneof, double fraction) {
  std::size_t part = 0;
  while (part + 1 < oneof.parts.size() && (fraction -= oneof.parts[part].share) >= 0) ++part;
  return part;
}

}  // namespace poolbench::detail
