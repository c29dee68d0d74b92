#pragma once

#include <string>

#include "base/clocks.hpp"

namespace poolbench::detail {

/// "45 s", "3 min 20 s" or "2 h 5 min".
std::string show_time_left(double seconds);

/// Progress on stderr: one line that is redrawn on a terminal, or else a plain line now and then.
class Progress {
 public:
  /// Work is counted in the seconds that it is expected to take. Without a number of
  /// trials, `expected_s` is a limit on the time.
  Progress(std::size_t trials, double expected_s);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void starting(const std::string& trial, double expected_s);
  void skipping(std::size_t trials, double each_s);
  /// Prints a line that stays.
  void say(const std::string& line) const;

 private:
  bool on_terminal_;
  std::size_t trials_;
  std::size_t started_ = 0;
  double left_s_;
  double done_s_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_line_ = start_;
};

}  // namespace poolbench::detail
