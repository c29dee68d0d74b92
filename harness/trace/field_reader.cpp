#include "harness/trace/field_reader.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/usage_error.hpp"
#include "harness/trace/field_text.hpp"

namespace poolbench::detail {

namespace {

// As spreadsheets, logs and databases write a value that is not there.
bool is_no_value(std::string_view text) {
  return text.empty() || text == "-" || text == "\u2013" || text == "NULL" || text == "null" ||
         text == "\\N";
}

// Only whether a column runs in one direction tells offsets from durations.
bool mostly_ordered(const Schedule& times) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    rises += times[i] > times[i - 1] ? 1 : 0;
    falls += times[i] < times[i - 1] ? 1 : 0;
  }
  return 5 * std::min(rises, falls) <= rises + falls;
}

}  // namespace

FieldReader::FieldReader(const Input& input, const TraceLayout& layout)
    : input_(input),
      layout_(layout),
      stamp_(*stamp_role(layout.columns)),
      beginning_(layout.columns[kStartRole] ? kStartRole : stamp_),
      day_column_(find_day_column(layout.header)) {
  if (layout_.separator.letter == ';' && layout_.header.size() > 1) decimal_marks_ = {',', '.'};
}

void FieldReader::read(std::span<const std::string> row, std::size_t line) {
  check_room_for_task(count(), input_);
  line_ = line;
  static const std::string kAbsent;
  for (role_ = 0; role_ < kRoles.size(); ++role_) {
    if (!layout_.columns[role_]) continue;
    const std::size_t index = layout_.columns[role_]->index;
    const std::string& text = index < row.size() ? row[index] : kAbsent;
    try {
      if (text.empty() && role_ != kWaitRole) throw BadField("is empty");
      const WideNs time = is_moment(role_) ? read_moment(row, text) : read_length(text);
      times_[role_].emplace_back(std::llrint(time));
      if (role_ == kEndRole) check_end();
    } catch (const BadField& fault) {
      throw UsageError(about(text, fault.what()));
    }
  }
  correct(guessed_numbers_, decimal_mark_);
  correct(guessed_dates_, day_order_);
}

RawTasks FieldReader::finish() {
  if (!decimal_mark_.known() && !doubtful_number_.empty()) throw UsageError(doubtful_number_);
  if (!day_order_.known() && !doubtful_date_.empty()) throw UsageError(doubtful_date_);
  RawTasks raw{.stamps_are_ends = stamp_ == kEndRole,
               .stamps_are_clock_times = forms_[stamp_] != Form::number,
               .cpu = std::move(times_[kCpuRole]),
               .wait = std::move(times_[kWaitRole]),
               .duration = std::move(times_[kDurationRole])};
  if (raw.duration.empty()) {
    raw.duration = std::move(times_[kEndRole]);
    for (std::size_t i = 0; i < raw.duration.size(); ++i) {
      const WideNs length = WideNs(raw.duration[i].count()) - times_[beginning_][i].count();
      if (length < 0)
        throw UsageError(fmt::format("{}: task {} ends before it starts", input_.name(), i + 1));
      raw.duration[i] = std::chrono::nanoseconds(std::llrint(std::min(length, kFarthestNs)));
    }
  }
  raw.stamps = std::move(times_[stamp_]);
  const Column& stamp = *layout_.columns[stamp_];
  if (stamp.may_be_duration && !raw.stamps_are_clock_times &&
      raw.stamps[0].count() < kLateEpochNs && !mostly_ordered(raw.stamps)) {
    const std::string& name = layout_.header[stamp.index];
    throw UsageError(
        fmt::format("{}: the column {} is in no order, so it may hold durations. If it holds the "
                    "arrivals, add --columns {}",
                    input_.name(), in_quotes(name), as_shell_word("arrival=" + name)));
  }
  return raw;
}

WideNs FieldReader::read_moment(std::span<const std::string> row, const std::string& text) {
  WideNs time = 0;
  const bool has_clock = text.find(':') != std::string::npos;
  if (const auto amount = has_clock ? std::nullopt : read_number(text)) {
    expect_form(Form::number);
    const WideNs unit = unit_of(*amount);
    time = amount->number * unit;
    // As in 1.70016E+12, which is what a spreadsheet makes of milliseconds since 1970.
    if (time > kLateEpochNs && amount->step > 1 && amount->step * unit > 1e12L) {
      throw BadField("has lost its last digits; export the column with all of them");
    }
  } else {
    auto date = dates_.read(text);
    if (date && !date->has_day && day_column_ && *day_column_ < row.size()) {
      date = dates_.read(joined_.assign(row[*day_column_]).append(" ").append(text));
      if (!date)
        throw BadField("is on the day " + in_quotes(row[*day_column_]) + ", which is no date");
    }
    if (!date)
      throw BadField("is neither a number nor a date such as 2024-01-31 18:17:03.25+01:00");
    expect_form(!date->has_day   ? Form::time_of_day
                : date->has_zone ? Form::date_with_zone
                                 : Form::date,
                date->unknown_zone);
    time = date->has_day ? choose_date(text, *date) : midnights_.place(*date->since_epoch[0]);
  }
  if (std::abs(time) > kFarthestNs) throw BadField("is centuries away; is its unit right?");
  return time;
}

WideNs FieldReader::read_length(const std::string& text) {
  if (role_ == kWaitRole && is_no_value(text)) return 0;
  const auto amount = read_number(text);
  if (!amount) {
    const auto interval = dates_.read(text);  // As in 00:00:00.25.
    if (interval && !interval->has_day && !interval->has_zone) return *interval->since_epoch[0];
    throw BadField("is not a number");
  }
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
    note_guess(guessed_numbers_, readings[1]->number * unit_of(*readings[1]));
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
  if (!day_order_.known() && date.since_epoch[0] != date.since_epoch[1])
    note_guess(guessed_dates_, *date.since_epoch[1]);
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

void FieldReader::expect_form(Form form, std::string_view unknown_zone) {
  const std::size_t role = role_ == kEndRole ? beginning_ : role_;
  if (forms_[role] == Form::unknown) forms_[role] = form;
  if (forms_[role] != form) {
    constexpr std::array kForms{"", "a number", "a date without a zone", "a date with a zone",
                                "a time without a date"};
    throw BadField(fmt::format("is {}, but the first {} is {}",
                               kForms.at(static_cast<std::size_t>(form)), kRoles[role],
                               kForms.at(static_cast<std::size_t>(forms_[role]))));
  }
  if (form == Form::number) return;
  if (!unknown_zone_) unknown_zone_ = unknown_zone;
  if (*unknown_zone_ == unknown_zone) return;
  throw BadField(
      fmt::format("is in another zone than the first time, and the offset of {} is not certain; "
                  "write zones as in +01:00",
                  unknown_zone.empty() ? *unknown_zone_ : unknown_zone));
}

void FieldReader::note_guess(std::deque<Correction>& guesses, WideNs other) {
  guesses.push_back(
      {static_cast<std::uint32_t>(role_), static_cast<std::uint32_t>(times_[role_].size()),
       std::chrono::nanoseconds(std::llrint(std::clamp(other, -kFarthestNs, kFarthestNs)))});
}

void FieldReader::correct(std::deque<Correction>& guesses, const Convention& convention) {
  if (guesses.empty() || !convention.known()) return;
  if (convention.is_second()) {
    for (const auto& [role, task, time] : guesses) times_[role][task] = time;
  }
  guesses.clear();
}

// While guesses are open, this is left to finish(), which cannot name the line.
void FieldReader::check_end() {
  if (!guessed_numbers_.empty() || !guessed_dates_.empty()) return;
  if (times_[kEndRole].back() < times_[beginning_].back())
    throw BadField(fmt::format("is before the task's {}", kRoles[beginning_]));
}

std::string FieldReader::about(const std::string& text, const std::string& fault) const {
  const std::size_t index = layout_.columns[role_]->index;
  return fmt::format("{}, column {} ({}): {} {}", place_in(input_, line_), index + 1,
                     in_quotes(layout_.header[index]), text.empty() ? "the field" : in_quotes(text),
                     fault);
}

}  // namespace poolbench::detail
