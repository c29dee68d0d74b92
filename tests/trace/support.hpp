#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "harness/trace/trace.hpp"

namespace poolbench::test {

using Counts = std::vector<std::int64_t>;

inline Counts counts(const std::vector<std::chrono::nanoseconds>& times) {
  Counts all;
  all.reserve(times.size());
  for (const auto time : times) all.push_back(time.count());
  return all;
}

/// Loads a file that holds `text`.
inline detail::Trace load(const std::string& text, const std::string& columns = "",
                          double speed = 1) {
  struct Scratch {
    std::string path = testing::TempDir() + "trace-" + std::to_string(getpid()) + ".csv";
    ~Scratch() { unlink(path.c_str()); }
  } file;
  std::ofstream(file.path, std::ios::binary) << text;
  return detail::load_trace({file.path, columns, speed});
}

}  // namespace poolbench::test
