#include "harness/trace/field_reader.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/usage_error.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {

FieldReader::FieldReader(std::string file, TraceLayout layout)
    : file_(std::move(file)), layout_(std::move(layout)) {
  if (layout_.separator == ';' && layout_.header.size() > 1) decimal_marks_ = {',', '.'};
}

std::chrono::nanoseconds FieldReader::read(std::span<const std::string> row, std::size_t line,
                                           std::size_t role) {
  line_ = line;
  role_ = role;
  const std::size_t index = layout_.columns[role]->index;
  if (index >= row.size() || row[index].empty()) throw UsageError(about("", "is empty"));
  const std::string& text = row[index];
  try {
    const WideNs time = role == kArrivalRole ? read_arrival(text) : read_service_time(text);
    return std::chrono::nanoseconds(std::llrint(time));
  } catch (const BadField& fault) {
    throw UsageError(about(text, fault.what()));
  }
}

bool FieldReader::must_read_again() const {
  if (!decimal_mark_.known() && !doubtful_number_.empty()) throw UsageError(doubtful_number_);
  if (!day_order_.known() && !doubtful_date_.empty()) throw UsageError(doubtful_date_);
  return (decimal_mark_.is_second() && guessed_a_number_) ||
         (day_order_.is_second() && first_date_shift_);
}

WideNs FieldReader::read_arrival(const std::string& text) {
  WideNs time = 0;
  const bool has_clock = text.find(':') != std::string::npos;
  if (const auto amount = has_clock ? std::nullopt : read_number(text)) {
    expect_form(ArrivalForm::number);
    const WideNs unit = unit_of(*amount);
    time = amount->number * unit;
    // As in 1.70016E+12, which is what a spreadsheet makes of milliseconds since 1970.
    constexpr WideNs kLateEpochNs = 1e17L;
    if (time > kLateEpochNs && amount->step > 1 && amount->step * unit > 1e12L) {
      throw BadField("has lost its last digits; export the column with all of them");
    }
  } else if (const auto date = dates_.read(text)) {
    expect_form(date->has_zone ? ArrivalForm::date_with_zone : ArrivalForm::date);
    time = choose_date(text, *date);
  } else {
    throw BadField("is neither a number nor a date such as 2024-01-31 18:17:03.25+01:00");
  }
  constexpr WideNs kFarthestNs = 9e18L;
  if (std::abs(time) > kFarthestNs) throw BadField("is centuries away; is its unit right?");
  return time;
}

WideNs FieldReader::read_service_time(const std::string& text) {
  const auto amount = read_number(text);
  if (!amount) throw BadField("is not a number");
  if (amount->number < 0) throw BadField("is negative");
  const WideNs time = amount->number * unit_of(*amount);
  if (time > std::chrono::nanoseconds(kLongestServiceTime).count()) {
    throw BadField(fmt::format("is longer than the limit of {} hours; is its unit right?",
                               kLongestServiceTime.count()));
  }
  return time;
}

std::optional<Amount> FieldReader::read_number(const std::string& text) {
  const auto is_mark = [](char letter) { return letter == '.' || letter == ','; };
  if (std::ranges::none_of(text, is_mark)) return read_amount(text, '.');
  if (decimal_mark_.known()) {
    if (auto amount = read_amount(text, decimal_marks_[decimal_mark_.is_second()])) return amount;
  }
  const Readings<Amount> readings{read_amount(text, decimal_marks_[0]),
                                  read_amount(text, decimal_marks_[1])};
  if (!readings[0] && !readings[1]) return std::nullopt;
  const auto amount = decimal_mark_.choose(readings);
  if (!amount) throw BadField("does not have the same decimal mark as the numbers before it");
  if (!decimal_mark_.known()) {
    guessed_a_number_ = true;
    // The usual decimal mark is taken for one, but the other is not taken to set off thousands.
    if (doubtful_number_.empty() && text.find(decimal_marks_[1]) != std::string::npos) {
      doubtful_number_ = about(
          text, fmt::format("could be {} or {}; write numbers without thousands separators, and "
                            "with '{}' as the decimal mark",
                            static_cast<double>(readings[1]->number),
                            static_cast<double>(readings[0]->number), decimal_marks_[0]));
    }
  }
  return amount;
}

WideNs FieldReader::unit_of(const Amount& amount) const {
  if (amount.unit) return *amount.unit;
  const Column& column = *layout_.columns[role_];
  if (column.unit) return *column.unit;
  throw BadField(fmt::format(
      "has no unit; end the column's name with one, as in {0}_ms, or give it with --columns "
      "{0}=NAME:ms (ns, us, ms or s)",
      kRoles[role_]));
}

WideNs FieldReader::choose_date(const std::string& text, const DateAndTime& date) {
  const auto time = day_order_.choose(date.since_epoch);
  if (!time) throw BadField("does not have day and month in the same order as the dates before it");
  if (!day_order_.known() && doubtful_date_.empty()) {
    // Only gaps matter, so there is no doubt while both orders move every date equally.
    const WideNs shift = *date.since_epoch[1] - *date.since_epoch[0];
    if (!first_date_shift_) first_date_shift_ = shift;
    if (std::abs(shift - *first_date_shift_) > 1e9L) {
      doubtful_date_ =
          about(text, "could have the day or the month first; write dates as YYYY-MM-DD");
    }
  }
  return *time;
}

void FieldReader::expect_form(ArrivalForm form) {
  if (form_ == ArrivalForm::unknown) form_ = form;
  if (form_ == form) return;
  constexpr std::array kForms{"", "a number", "a date without a zone", "a date with a zone"};
  throw BadField(fmt::format("is {}, but the first arrival is {}",
                             kForms.at(static_cast<std::size_t>(form)),
                             kForms.at(static_cast<std::size_t>(form_))));
}

std::string FieldReader::about(const std::string& text, const std::string& fault) const {
  const std::size_t index = layout_.columns[role_]->index;
  return fmt::format("{}, line {}, column {} ({}): {} {}", file_, line_, index + 1,
                     in_quotes(layout_.header[index]), text.empty() ? "the field" : in_quotes(text),
                     fault);
}

}  // namespace poolbench::detail
