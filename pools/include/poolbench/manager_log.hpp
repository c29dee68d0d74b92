// An observer for ManagerPool that writes one line for each event.
#pragma once

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <iomanip>
#include <memory>
#include <sstream>
#include <string>
#include <system_error>

#include <poolbench/manager_event.hpp>

namespace poolbench {
namespace detail {

inline std::string describe(const ManagerEvent& event) {
  const auto task = [&] { return " task=" + std::to_string(event.task); };
  const auto worker = [&] { return " worker=" + std::to_string(event.worker); };
  switch (event.kind) {
    case ManagerEvent::Kind::task_queued:
      return "task_queued" + task();
    case ManagerEvent::Kind::task_assigned:
      return "task_assigned" + task() + worker();
    case ManagerEvent::Kind::task_started:
      return "task_started" + task() + worker();
    case ManagerEvent::Kind::threads_added:
      return "threads_added count=" + std::to_string(event.count);
    case ManagerEvent::Kind::threads_removed:
      return "threads_removed count=" + std::to_string(event.count);
    case ManagerEvent::Kind::sample:
      break;
  }
  return "sample";
}

inline std::string log_line(const ManagerEvent& event, std::chrono::system_clock::time_point when) {
  const auto second = std::chrono::floor<std::chrono::seconds>(when);
  const std::time_t since_epoch = std::chrono::system_clock::to_time_t(second);
  std::tm utc{};
  gmtime_r(&since_epoch, &utc);
  std::ostringstream line;
  line.imbue(std::locale::classic());
  line << std::put_time(&utc, "%FT%T.") << std::setfill('0') << std::setw(6)
       << (when - second) / std::chrono::microseconds(1) << "Z " << describe(event)
       << " threads=" << event.stats.threads << " busy=" << event.stats.busy
       << " queued=" << event.stats.queued << '\n';
  return line.str();
}

}  // namespace detail

/// An observer that appends to the file at `path`; throws std::system_error if that cannot be
/// opened. The file is flushed at each sample of the monitor, where a failure to write goes to the
/// pool's exception handler, and closed with the observer's last copy. Pools may share it.
inline ManagerObserver log_to_file(const std::filesystem::path& path) {
  std::FILE* opened = std::fopen(path.c_str(), "ae");
  if (opened == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot open " + path.string());
  }
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* done) { std::fclose(done); });
  return [file, path, wall_start = std::chrono::system_clock::now(),
          start = std::chrono::steady_clock::now()](const ManagerEvent& event) {
    std::fputs(detail::log_line(event, wall_start + (event.time - start)).c_str(), file.get());
    if (event.kind == ManagerEvent::Kind::sample && std::fflush(file.get()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    }
  };
}

}  // namespace poolbench
