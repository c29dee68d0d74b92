#include "harness/explain/remedy.hpp"

#include <fmt/format.h>

#include <cmath>

#include <poolbench/pool_types.hpp>

#include "base/quantities.hpp"

namespace poolbench::detail {
namespace {

// A cause below this share of the tail is not worth a remedy.
constexpr double kMatters = 0.2;

// A further cause that matters. Beside the host's stalls, that is the largest of the others.
// Otherwise it is the one whose time grows most from the typical request to the tail.
std::optional<Cause> second_cause(const Breakdown& breakdown) {
  const Cause main = breakdown.tail.largest();
  const double scale = breakdown.typical.mean_ns / breakdown.tail.mean_ns;
  TimeSplit rest = breakdown.tail;
  for (std::size_t i = 0; i < rest.shares.size() && main != Cause::host; ++i) {
    rest.shares[i] -= scale * breakdown.typical.shares[i];
  }
  if (main == Cause::host) rest.shares.at(static_cast<std::size_t>(main)) = 0;
  const Cause cause = rest.largest();
  return cause != main && rest.share(cause) >= kMatters ? std::optional(cause) : std::nullopt;
}

class RemedyFinder {
 public:
  RemedyFinder(const CellKey& cell, const Breakdown& breakdown, double rate, unsigned cores)
      : cell_(cell),
        breakdown_(breakdown),
        cores_(cores),
        busy_cpus_(rate * breakdown.running_ns / 1e9),
        busy_workers_(busy_cpus_ + rate * breakdown.waiting_ns / 1e9) {}

  [[nodiscard]] Remedy against(Cause cause) const {
    switch (cause) {
      case Cause::generator:
        return {"The harness could not keep its schedule: raise --producers, or lower the rate."};
      case Cause::posting:
        return {
            "Try another design, or a queue with room, so that post does not hold up its caller.",
            other_designs()};
      case Cause::queued:
        return against_queueing();
      case Cause::waking:
        return {"Try another design, which hands a task to a free worker sooner.", other_designs()};
      case Cause::running:
        return {
            "No pool can shorten that. Cut the work of the slowest requests, or split it into "
            "tasks that run side by side."};
      case Cause::blocked:
        if (2 * breakdown_.tail.lock_share > breakdown_.tail.share(cause)) return shorter_lock();
        return {
            "No pool can shorten that. Shorten the waits themselves (sleeps, I/O or locks), or "
            "let them overlap."};
      case Cause::preempted:
        return against_preemption();
      case Cause::host:
        break;
    }
    return {
        "Use a quieter machine, or keep other processes off these CPUs; no pool or size cures "
        "that."};
  }

 private:
  static Remedy shorter_lock() {
    return {
        "Try a shorter lock, or several locks in place of one: more workers would only wait "
        "for it too."};
  }

  [[nodiscard]] Remedy against_queueing() const {
    if (breakdown_.below_size) {
      return {
          "The pool had not grown to its size when that happened. Try more workers from the "
          "start.",
          cell_.pool.values().empty() ? other_designs()
                                      : std::vector{variant(cell_.pool.name(), cell_.workers)}};
    }
    if (breakdown_.lock_wait_ns > kMatters * (breakdown_.running_ns + breakdown_.waiting_ns)) {
      return shorter_lock();
    }
    const bool computes = breakdown_.waiting_ns < kMatters * breakdown_.running_ns;
    if (computes && cell_.workers >= cores_) {
      return {
          fmt::format("The tasks compute, and the workers already cover the {}. Try more CPUs, "
                      "less work in a request, or smoother arrivals.",
                      counted(cores_, "CPU"))};
    }
    const unsigned enough = std::max(cell_.workers, whole(busy_workers_));
    return {fmt::format("Try more workers: this load keeps {:.1f} busy on average, and more in "
                        "bursts.",
                        busy_workers_),
            computes ? sizes({cores_}) : sizes({2 * enough, 4 * enough})};
  }

  [[nodiscard]] Remedy against_preemption() const {
    if (busy_cpus_ > (1 - kMatters) * cores_) {
      return {fmt::format("Try more CPUs, or less work: the tasks keep {:.1f} of the {} busy.",
                          busy_cpus_, cores_)};
    }
    const unsigned fewer = std::max(cores_, whole(2 * (busy_workers_ - busy_cpus_)));
    if (fewer < cell_.workers) {
      return {fmt::format("Try fewer workers: {} compete for {}.", cell_.workers,
                          counted(cores_, "CPU")),
              sizes({fewer})};
    }
    return {
        "The pool's threads compete for CPUs with each other and with the callers. Try another "
        "design, or more CPUs.",
        other_designs()};
  }

  static unsigned whole(double workers) {
    return static_cast<unsigned>(std::min<double>(std::ceil(workers), kMaxWorkers));
  }

  [[nodiscard]] CellKey variant(const Label& pool, unsigned workers) const {
    return {pool, cell_.workload, std::min(workers, kMaxWorkers)};
  }

  [[nodiscard]] std::vector<CellKey> sizes(std::initializer_list<unsigned> wanted) const {
    std::vector<CellKey> keys;
    for (const unsigned workers : wanted) {
      const CellKey key = variant(cell_.pool, workers);
      if (key != cell_ && std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    return keys;
  }

  [[nodiscard]] std::vector<CellKey> other_designs() const {
    const unsigned workers =
        cell_.workers > 0 ? cell_.workers : std::max(cores_, whole(3 * busy_workers_));
    std::vector<CellKey> keys;
    for (const char* design : {"mutex", "stealing"}) {
      if (cell_.pool.name() != design || !cell_.pool.values().empty()) {
        keys.push_back(variant(design, workers));
      }
    }
    return keys;
  }

  const CellKey& cell_;
  const Breakdown& breakdown_;
  unsigned cores_;
  double busy_cpus_;
  double busy_workers_;
};

}  // namespace

std::string describe_tail(const Breakdown& breakdown) {
  const auto describe = [&](Cause cause) {
    return fmt::format("{} ({:.0f}%): {}", name_of(cause), 100 * breakdown.tail.share(cause),
                       meaning_of(cause));
  };
  std::string text = "The main cause of the tail is " + describe(breakdown.tail.largest()) + ".";
  if (breakdown.tail.lock_share >= kMatters) {
    text +=
        fmt::format(" Waiting for locks is {:.0f}% of the tail.", 100 * breakdown.tail.lock_share);
  }
  if (const std::optional<Cause> second = second_cause(breakdown)) {
    text += breakdown.tail.largest() == Cause::host
                ? " Next comes "
                : " What sets it apart from the typical request is ";
    text += describe(*second) + ".";
  }
  return text;
}

Remedy suggest_remedy(const CellKey& cell, const Breakdown& breakdown, double rate,
                      unsigned cores) {
  const RemedyFinder finder(cell, breakdown, rate, cores);
  Remedy main = finder.against(breakdown.tail.largest());
  const std::optional<Cause> second = second_cause(breakdown);
  if (!second || !main.to_try.empty()) return main;
  const Remedy next = finder.against(*second);
  if (next.advice == main.advice) return main;
  return {fmt::format("For {}: {}\nFor {}: {}", name_of(breakdown.tail.largest()), main.advice,
                      name_of(*second), next.advice),
          next.to_try};
}

}  // namespace poolbench::detail
