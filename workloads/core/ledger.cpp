#include "workloads/core/ledger.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace poolbench::detail {
namespace {

struct Seats {
  std::mutex mutex;
  std::vector<int> vacant;
  std::atomic<int> used{0};
};

// Never destroyed: a pool's threads may outlive main.
Seats& seats() {
  static auto* const instance = new Seats;
  return *instance;
}

struct SeatHolder {
  int seat;

  ~SeatHolder() {
    const std::lock_guard lock(seats().mutex);
    seats().vacant.push_back(seat);
  }
};

}  // namespace

int Ledger::take_seat() {
  const std::lock_guard lock(seats().mutex);
  if (seats().vacant.empty()) {
    if (seats().used == kMostThreads) {
      std::fprintf(stderr, "more than %d threads ran tasks at once\n", kMostThreads);
      std::abort();
    }
    seats().vacant.push_back(seats().used++);
  }
  thread_local const SeatHolder holder{seats().vacant.back()};
  seats().vacant.pop_back();
  return holder.seat;
}

Ledger::Totals Ledger::totals() const {
  const auto sum = [this](SharedMark Tally::* which) {
    Mark total;
    for (int seat = 0; seat < seats().used; ++seat) {
      const Mark part = (tallies_[seat].*which).read();
      total.count += part.count;
      total.sum += part.sum;
    }
    return total;
  };
  // A task is issued before it completes, so reading completions first never finds too many.
  Totals totals;
  totals.completed = sum(&Tally::completed);
  totals.forks = sum(&Tally::forks).count;
  totals.issued = sum(&Tally::issued);
  return totals;
}

}  // namespace poolbench::detail
