#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "harness/trace/convention.hpp"
#include "harness/trace/dates.hpp"
#include "harness/trace/layout.hpp"
#include "harness/trace/raw_tasks.hpp"

namespace poolbench::detail {

/// Turns the rows of one CSV file into tasks, and learns how it writes numbers and dates.
class FieldReader {
 public:
  FieldReader(const Input& input, const TraceLayout& layout);

  /// Adds a task. Throws UsageError, naming the line and the column.
  void read(std::span<const std::string> row, std::size_t line);
  [[nodiscard]] std::size_t count() const { return times_[stamp_].size(); }
  /// Whether the column gave the day for times that have none.
  [[nodiscard]] bool took_days_from(std::size_t column) const {
    return !joined_.empty() && day_column_ == column;
  }

  /// After the last row. Throws UsageError if the file has left a field ambiguous.
  RawTasks finish();

 private:
  enum class Form { unknown, number, date, date_with_zone, time_of_day };
  // What a field is under the second convention, in case a later field settles on that.
  struct Correction {
    std::uint32_t role;
    std::uint32_t task;
    std::chrono::nanoseconds time;
  };

  WideNs read_moment(std::span<const std::string> row, const std::string& text);
  WideNs read_length(const std::string& text);
  std::optional<Amount> read_number(const std::string& text);
  [[nodiscard]] WideNs unit_of(const Amount& amount) const;
  WideNs choose_date(const std::string& text, const DateAndTime& date);
  void expect_form(Form form, std::string_view unknown_zone = {});
  void note_guess(std::deque<Correction>& guesses, WideNs other);
  void correct(std::deque<Correction>& guesses, const Convention& convention);
  void check_end();
  [[nodiscard]] std::string about(const std::string& text, const std::string& fault) const;

  const Input& input_;
  const TraceLayout& layout_;
  const Role stamp_;
  const Role beginning_;  // What an end is counted from.
  ByRole<Schedule> times_;
  std::size_t line_ = 0;
  std::size_t role_ = 0;
  ByRole<Form> forms_{};
  std::optional<std::string> unknown_zone_;

  // The first decimal mark is the one that usually goes with the separator.
  std::array<char, 2> decimal_marks_{'.', ','};
  Convention decimal_mark_;
  std::deque<Correction> guessed_numbers_;
  std::string doubtful_number_;

  DateReader dates_;
  Midnights midnights_;
  const std::optional<std::size_t> day_column_;
  std::string joined_;
  Convention day_order_;
  std::deque<Correction> guessed_dates_;
  std::optional<WideNs> first_date_shift_;
  std::string doubtful_date_;
};

}  // namespace poolbench::detail
