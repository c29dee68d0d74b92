#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "harness/trace/convention.hpp"
#include "harness/trace/dates.hpp"
#include "harness/trace/layout.hpp"

namespace poolbench::detail {

inline constexpr std::chrono::hours kLongestServiceTime{24};

/// Turns the fields of one file into times, and learns how it writes numbers and dates.
class FieldReader {
 public:
  FieldReader(std::string file, TraceLayout layout);

  /// The time in `role`'s column. Throws UsageError, naming the line and the column.
  std::chrono::nanoseconds read(std::span<const std::string> row, std::size_t line,
                                std::size_t role);

  /// After the last row: whether times already returned were misread, so that the rows have to be
  /// read once more. Throws UsageError if the file has left a field ambiguous.
  [[nodiscard]] bool must_read_again() const;

 private:
  enum class ArrivalForm { unknown, number, date, date_with_zone };

  WideNs read_arrival(const std::string& text);
  WideNs read_service_time(const std::string& text);
  std::optional<Amount> read_number(const std::string& text);
  [[nodiscard]] WideNs unit_of(const Amount& amount) const;
  WideNs choose_date(const std::string& text, const DateAndTime& date);
  void expect_form(ArrivalForm form);
  [[nodiscard]] std::string about(const std::string& text, const std::string& fault) const;

  std::string file_;
  TraceLayout layout_;
  std::size_t line_ = 0;
  std::size_t role_ = 0;
  ArrivalForm form_ = ArrivalForm::unknown;

  // The first decimal mark is the one that usually goes with the separator.
  std::array<char, 2> decimal_marks_{'.', ','};
  Convention decimal_mark_;
  bool guessed_a_number_ = false;
  std::string doubtful_number_;

  DateReader dates_;
  Convention day_order_;
  std::optional<WideNs> first_date_shift_;
  std::string doubtful_date_;
};

}  // namespace poolbench::detail
