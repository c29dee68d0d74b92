#pragma once

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <fstream>

namespace poolbench::detail::check {

/// While it lives, at most `room` more threads with the default stack size can start.
///
/// RLIMIT_NPROC would be simpler, but it counts the user's other processes and does not bind root.
/// So new stacks are made huge, and the address space is limited to hold only `room` of them. The
/// stacks are never touched, and cost no memory.
class ThreadLimit {
 public:
  explicit ThreadLimit(unsigned room) {
    constexpr std::size_t kStackBytes = std::size_t{1} << 30;
    pthread_getattr_default_np(&usual_attributes_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, kStackBytes);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);

    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const std::size_t used = pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    getrlimit(RLIMIT_AS, &usual_limit_);
    rlimit limit = usual_limit_;
    // Three quarters of a stack are left for the heap.
    limit.rlim_cur =
        std::min<rlim_t>(limit.rlim_cur, used + room * kStackBytes + kStackBytes / 4 * 3);
    setrlimit(RLIMIT_AS, &limit);
  }

  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

  ~ThreadLimit() {
    setrlimit(RLIMIT_AS, &usual_limit_);
    pthread_setattr_default_np(&usual_attributes_);
    pthread_attr_destroy(&usual_attributes_);
  }

 private:
  pthread_attr_t usual_attributes_{};
  rlimit usual_limit_{};
};

}  // namespace poolbench::detail::check
