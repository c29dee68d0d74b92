#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/trace/layout.hpp"

namespace poolbench::detail {

/// Keeps totals and footers out of a table's tasks. A row that may be one is held back: at the end
/// of the table it is left out, and if a task follows, only if it is plainly a total.
class StrayRows {
 public:
  using Row = std::span<const std::string>;
  using TaskSink = std::function<void(Row, std::size_t line)>;

  StrayRows(const TraceLayout& layout, TaskSink add_task);

  void add(Row row, std::size_t line);
  /// Also where one of several joined tables ends.
  void end_table();
  /// Whether a row that starts with '#' is a comment, and not a task with a name such as "#17".
  [[nodiscard]] bool is_comment(Row row) const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Held {
    std::vector<std::string> fields;
    std::size_t line;
    std::string label;
    bool is_total;
    bool cannot_be_task;
  };

  void release();
  void pass(Row row, std::size_t line);
  void leave_out(const Held& row);

  const TraceLayout& layout_;
  TaskSink add_task_;
  std::size_t stamp_column_;
  std::size_t first_column_ = 0;  // With a name.
  std::size_t passed_ = 0;
  bool first_column_counts_;  // It has gone up by one in every row so far.
  long long last_count_ = 0;
  bool totals_are_names_ = false;  // A task has been called "total" or "sum".
  std::vector<Held> held_;
  std::size_t left_out_ = 0;
  std::vector<std::string> first_left_out_;
  std::string kept_total_;
};

}  // namespace poolbench::detail
