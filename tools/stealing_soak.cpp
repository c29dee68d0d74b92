// `make soak`: short-lived stealing pools under random producers, bounds, nesting, blocking,
// threads that end, and shutdowns. Every task has its own counters, and every one is accounted for.
//
//   stealing_soak SECONDS [SEED]
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include <poolbench/stealing_pool.hpp>

namespace {

using poolbench::StealingPool;

constexpr std::size_t kUnbounded = poolbench::StealingOptions::kUnbounded;

void require(bool holds, const char* fault, std::uint64_t seed) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s; repeat with the seed %lu\n", fault, seed);
  _exit(1);
}

class Episode {
 public:
  explicit Episode(std::uint64_t seed) : seed_(seed), random_(seed) {}

  /// Returns how many tasks were posted.
  std::size_t run() {
    const unsigned workers = random_() % 4 == 0 ? 1 + random_() % 32 : 1 + random_() % 4;
    auto pool = std::make_unique<StealingPool>(
        poolbench::StealingOptions{.workers = workers,
                                   .spin = std::chrono::microseconds(random_() % 3 * 100),
                                   .batch = 1U << random_() % 9,
                                   .queue = random_() % 4 == 0 ? random_() % 100 : kUnbounded,
                                   .policy = poolbench::RejectionPolicy::block});
    pool_ = pool.get();
    pool->set_exception_handler([this](const std::exception_ptr&) { ++handled_; });
    const auto ending = random_() % 4;
    // A task may block on its child if a worker is left to run it, or if shutdown_now will drop it.
    blockers_left_ = static_cast<int>(workers) - (ending == 0 ? 0 : 1);

    std::vector<std::jthread> producers;
    for (auto count = 1 + random_() % 5; count > 0; --count) {
      producers.emplace_back([this, seed = random_()] { produce(seed); });
    }
    std::size_t discarded = 0;
    if (ending < 2) std::this_thread::sleep_for(std::chrono::microseconds(random_() % 5000));
    if (ending == 0) discarded = pool->shutdown_now();
    if (ending == 1) pool->shutdown();
    producers.clear();
    if (ending == 2) {
      pool->wait_idle();
      audit(0);
    }
    pool.reset();
    audit(discarded);
    return std::min(next_.load(), fates_.size());
  }

 private:
  struct Fate {
    std::atomic<char> accepted{0};
    std::atomic<char> ran{0};
    std::atomic<char> destroyed{0};
  };

  struct CountDestruction {
    void operator()(Fate* fate) const { ++fate->destroyed; }
  };

  void produce(std::uint64_t seed) {
    std::minstd_rand random(seed);
    for (auto bursts = 1 + random() % 20; bursts > 0; --bursts) {
      for (auto count = 1U << random() % 11; count > 0; --count) post(random(), 3);
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
    }
  }

  // Both of post's paths: a callable that is only bytes, and one with a destructor.
  void post(std::uint64_t seed, int depth) {
    const std::size_t index = next_++;
    if (index >= fates_.size()) return;
    Fate* fate = &fates_[index];
    const auto body = [this, fate, seed, depth] {
      ++fate->ran;
      act(seed, depth);
    };
    try {
      if (seed % 2 == 0) {
        ++fate->destroyed;
        pool_->post(body);
      } else {
        pool_->post([body, token = std::unique_ptr<Fate, CountDestruction>(fate)] { body(); });
      }
      ++fate->accepted;
    } catch (const poolbench::PoolStopped&) {
      require(fate->ran == 0, "a refused task ran", seed_);
    }
  }

  void act(std::uint64_t seed, int depth) {
    std::minstd_rand random(seed);
    const auto choice = random() % 1000;
    if (choice < 150 && depth > 0) {
      // Now and then, more than a deque holds.
      for (auto count = choice == 0 && depth == 3 ? 1500 : 1 + random() % 4; count > 0; --count)
        post(random(), depth - 1);
    } else if (choice >= 150 && choice < 160) {
      require(count_leaves(random, 6) == 64, "a fork was lost or repeated", seed_);
    } else if (choice >= 160 && choice < 170) {
      block_on_child();
    } else if (choice == 170) {
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 500));
    } else if (choice == 171) {
      ++thrown_;
      throw std::runtime_error("on purpose");
    } else if (choice == 172) {
      pthread_exit(nullptr);
    }
  }

  int count_leaves(std::minstd_rand random, int depth) {
    if (depth == 0) return 1;
    std::atomic<int> leaves{0};
    const auto half = [&](std::uint32_t seed) {
      return [&, seed] { leaves += count_leaves(std::minstd_rand(seed), depth - 1); };
    };
    const auto first = half(random());
    const auto second = half(random());
    if (random() % 4 != 0) {
      pool_->join(first, second);
    } else {
      pool_->scope([&](poolbench::TaskGroup& group) {
        group.run([&] {
          group.run(second);
          first();
        });
      });
    }
    return leaves;
  }

  void block_on_child() {
    try {
      if (--blockers_left_ >= 0) pool_->submit([] {}).get();
    } catch (const std::future_error&) {
      ++dropped_children_;
    } catch (const poolbench::PoolStopped&) {  // NOLINT(bugprone-empty-catch): it was never queued.
    }
    ++blockers_left_;
  }

  void audit(std::size_t discarded) const {
    std::size_t dropped = dropped_children_;
    for (std::size_t i = 0; i < std::min(next_.load(), fates_.size()); ++i) {
      require(fates_[i].ran <= fates_[i].accepted, "a task ran twice, or without being accepted",
              seed_);
      require(fates_[i].destroyed == 1, "a capture was not destroyed exactly once", seed_);
      dropped += fates_[i].accepted - fates_[i].ran;
    }
    require(dropped == discarded, "ran + discarded differs from accepted", seed_);
    require(handled_ == thrown_, "an exception was lost", seed_);
  }

  std::uint64_t seed_;
  std::mt19937_64 random_;
  StealingPool* pool_ = nullptr;
  std::vector<Fate> fates_ = std::vector<Fate>(100'000);
  std::atomic<std::size_t> next_{0};
  std::atomic<int> blockers_left_{0};
  std::atomic<std::size_t> dropped_children_{0};
  std::atomic<int> thrown_{0};
  std::atomic<int> handled_{0};
};

}  // namespace

int main(int argc, char** argv) {
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 600);
  const std::uint64_t first_seed = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 1;
  std::uint64_t seed = first_seed;
  std::size_t tasks = 0;
  do {
    alarm(120);  // A hang ends the process.
    tasks += Episode(seed++).run();
  } while (std::chrono::steady_clock::now() < end);
  std::printf("Passed: %lu pools and %zu tasks, from the seed %lu on.\n", seed - first_seed, tasks,
              first_seed);
}
