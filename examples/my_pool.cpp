// A pool of your own, with a parameter: --pools mine,mine:batch=16
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <poolbench/register.hpp>

class MyPool {
 public:
  struct Options {
    unsigned workers;
    std::size_t batch;  // How many tasks a worker takes each time it holds the lock.
  };

  // Without parameters, a constructor from `unsigned workers` is enough.
  static Options configure(unsigned workers, poolbench::Parameters& parameters) {
    return {workers, static_cast<std::size_t>(parameters.integer("batch", 1, 1, 1024))};
  }

  explicit MyPool(Options options) : batch_(options.batch) {
    for (unsigned i = 0; i < options.workers; ++i) {
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }

  void post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(task));
    posted_.notify_one();
  }

 private:
  void work(const std::stop_token& stop) {
    std::vector<std::function<void()>> taken;
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [this] { return !queue_.empty(); })) {
      for (; !queue_.empty() && taken.size() < batch_; queue_.pop_front()) {
        taken.push_back(std::move(queue_.front()));
      }
      lock.unlock();
      for (const auto& task : taken) task();
      taken.clear();
      lock.lock();
    }
  }

  const std::size_t batch_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> workers_;  // Last, so that they end before what they use.
};

POOLBENCH_POOL("mine", MyPool);
