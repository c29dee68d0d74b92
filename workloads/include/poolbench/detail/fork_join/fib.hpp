#pragma once

#include <cstdint>

namespace poolbench::detail {

/// The nth Fibonacci number, forking at every call.
struct Fib {
  int n;

  template <class Pool>
  std::uint64_t solve(Pool& pool) const {
    if (n < 2) return n;
    std::uint64_t left = 0;
    std::uint64_t right = 0;
    pool.join([&] { left = Fib{n - 1}.solve(pool); }, [&] { right = Fib{n - 2}.solve(pool); });
    return left + right;
  }
};

}  // namespace poolbench::detail
