// glibc ends a thread that calls pthread_exit by unwinding its stack. `catch (...)` catches that
// too, and the process aborts unless it is thrown on. It is no C++ exception, so inside the handler
// std::current_exception() is null.
#pragma once

#include <exception>

namespace poolbench::detail {

/// For `catch (...)`: returns the exception, or carries on with the end of the thread.
[[gnu::cold]] inline std::exception_ptr caught_unless_exiting() {
  std::exception_ptr error = std::current_exception();
  if (!error) throw;
  return error;
}

}  // namespace poolbench::detail
