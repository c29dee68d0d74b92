#include "harness/output/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

namespace poolbench::detail {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

std::string show_time_left(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(std::max(seconds, 0.0)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

Progress::Progress(std::size_t trials, double expected_s)
    : on_terminal_(isatty(STDERR_FILENO) != 0), trials_(trials), left_s_(expected_s) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs(kClearLine, stderr);
}

void Progress::starting(const std::string& trial, double expected_s) {
  // The added seconds keep the first few trials from swinging the estimate.
  const Clock::time_point now = Clock::now();
  const double pace = (to_seconds(now - start_) + 5) / (done_s_ + 5);
  const std::string line =
      trials_ > 0 ? fmt::format("[{}/{}] {} left  {}", ++started_, trials_,
                                show_time_left(left_s_ * pace), trial)
                  : fmt::format("[{}] at most {} left  {}", ++started_,
                                show_time_left(left_s_ - to_seconds(now - start_)), trial);
  if (trials_ > 0) left_s_ -= expected_s;
  done_s_ += expected_s;
  if (on_terminal_) {
    winsize size{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fmt::print(stderr, "{}{}", kClearLine, line.substr(0, size.ws_col > 0 ? size.ws_col - 1 : 79));
  } else if (now >= next_line_) {
    say(line);
    next_line_ = now + std::chrono::seconds(5);
  }
}

void Progress::skipping(std::size_t trials, double each_s) {
  started_ += trials;
  left_s_ -= static_cast<double>(trials) * each_s;
}

void Progress::say(const std::string& line) const {
  fmt::print(stderr, "{}{}\n", on_terminal_ ? kClearLine : "", line);
}

}  // namespace poolbench::detail
