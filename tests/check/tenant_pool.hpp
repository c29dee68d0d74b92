// A small pool that copes with fork, exit, pthread_exit and signals. It is correct, except for the
// one flaw that the environment variable FLAW names.
#pragma once

#include <cxxabi.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "tests/check/flawed_pool.hpp"

namespace poolbench::test {

class TenantPool {
 public:
  using Task = std::function<void()>;

  static constexpr PoolTraits traits{.drains = true,
                                     .survives_fork = true,
                                     .ends_from_task = true,
                                     .survives_thread_exit = true,
                                     .blocks_signals = true,
                                     .releases_waiters = true};

  explicit TenantPool(unsigned workers) {
    if (flaw("one-process-only") && getpid() != kFirstProcess) throw std::logic_error("forked");
    const Lock lock(state_->mutex);
    for (; state_->threads < workers; ++state_->threads) hire(state_);
  }

  ~TenantPool() {
    if (forked() && !flaw("child-awaits-workers")) return;
    if (on_worker() && flaw("refuses-to-end-on-a-worker")) std::abort();
    if (on_worker() && flaw("orphans-its-workers")) return;
    if (on_worker() && flaw("orphans-its-queue")) drop_queue();
    close(on_worker() && !flaw("worker-awaits-its-own-end") ? 1 : 0);
  }

  void post(Task task) {
    if (forked() && !flaw("child-may-post")) throw std::runtime_error("forked");
    const Lock lock(state_->mutex);
    if (state_->dropped && !flaw("accepts-after-the-drop")) throw std::runtime_error("stopped");
    state_->queue.push_back(std::move(task));
    state_->changed.notify_all();
  }

  std::future<void> submit(Task task) {
    auto promise = std::make_shared<std::promise<void>>();
    std::future<void> future = promise->get_future();
    post([promise = std::move(promise), task = std::move(task)] {
      // A promise that is kept alive is never broken.
      if (flaw("unwinding-leaks-the-task")) kept_.push_back(promise);
      task();
      promise->set_value();
    });
    return future;
  }

  std::size_t shutdown_now() {
    if (flaw("joins-before-dropping")) close(0);
    const std::size_t dropped = drop_queue();
    close(0);
    return dropped;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Shared with the workers, which may outlive the pool.
  struct State {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Task> queue;
    unsigned threads = 0;
    bool closed = false;
    bool dropped = false;
  };

  [[nodiscard]] bool forked() const { return getpid() != process_; }
  [[nodiscard]] bool on_worker() const { return current_ == state_.get(); }

  static void hire(const std::shared_ptr<State>& state) {
    sigset_t blocked;
    sigset_t usual;
    flaw("inherits-the-signal-mask") ? sigemptyset(&blocked) : sigfillset(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &usual);
    std::thread([state] {
      try {
        work(*state);
      } catch (const abi::__forced_unwind&) {
        if (!flaw("ended-worker-stays-counted")) hire(state);
        if (!flaw("swallows-the-unwinding")) throw;
      }
    }).detach();
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  }

  static void work(State& state) {
    current_ = &state;
    Lock lock(state.mutex);
    while (true) {
      state.changed.wait(lock, [&] { return !state.queue.empty() || state.closed; });
      if (state.queue.empty()) break;
      Task task = std::move(state.queue.front());
      state.queue.pop_front();
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
    }
    --state.threads;
    state.changed.notify_all();
  }

  std::size_t drop_queue() {
    const Lock lock(state_->mutex);
    state_->dropped = true;
    return std::exchange(state_->queue, {}).size();
  }

  void close(unsigned threads_left) {
    Lock lock(state_->mutex);
    state_->closed = true;
    state_->changed.notify_all();
    state_->changed.wait(lock, [&] { return state_->threads <= threads_left; });
  }

  static inline const pid_t kFirstProcess = getpid();
  static inline thread_local const State* current_ = nullptr;
  static inline std::list<std::shared_ptr<void>> kept_;

  const pid_t process_ = getpid();
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace poolbench::test
