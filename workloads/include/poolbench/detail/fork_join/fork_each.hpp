#pragma once

namespace poolbench::detail {

/// Calls `body(i)` for each `i` in [first, last), each as a task of its own. A pool's `fork_each`
/// is used where it has one; otherwise the range is halved with `join`.
template <class Pool, class Body>
void fork_each(Pool& pool, int first, int last, const Body& body) {
  if constexpr (requires { pool.fork_each(first, last, body); }) {
    pool.fork_each(first, last, body);
  } else if (last - first == 1) {
    body(first);
  } else if (last > first) {
    const int middle = first + (last - first) / 2;
    pool.join([&] { fork_each(pool, first, middle, body); },
              [&] { fork_each(pool, middle, last, body); });
  }
}

}  // namespace poolbench::detail
