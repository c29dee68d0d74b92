#pragma once

#include <filesystem>
#include <vector>

#include "base/descriptor.hpp"
#include "harness/store/json.hpp"

namespace poolbench::detail {

/// A file of JSON lines, each on disk before append() returns. It is locked while open.
class Journal {
 public:
  /// Opens or creates the file. A last line that was cut short is dropped. Throws UsageError if
  /// another process has the journal, or if it is damaged.
  explicit Journal(const std::filesystem::path& path);

  /// The lines that were there when it was opened.
  [[nodiscard]] const std::vector<Json>& lines() const { return lines_; }
  void append(const Json& line);

 private:
  std::string failure_;
  Descriptor file_;
  std::vector<Json> lines_;
};

}  // namespace poolbench::detail
