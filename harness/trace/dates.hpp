#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "harness/trace/amounts.hpp"
#include "harness/trace/convention.hpp"

namespace poolbench::detail {

struct DateAndTime {
  Readings<WideNs> since_epoch;  ///< With the day first, and with the month first.
  bool has_day = true;           ///< Without one, it is counted from midnight.
  bool has_zone = false;         ///< Without one, it is read as UTC.
  /// The name of a zone whose offset is not certain, such as IST. It is read as UTC too.
  std::string_view unknown_zone{};
};

/// Reads ISO 8601 dates, and the spellings that spreadsheets and logs give them.
class DateReader {
 public:
  std::optional<DateAndTime> read(std::string_view text);

 private:
  const Readings<WideNs>& midnight(std::string_view day);

  // Parsing a day takes microseconds, and a trace has few.
  std::map<std::string, Readings<WideNs>, std::less<>> midnights_;
};

/// Counts the midnights between times that have no date.
class Midnights {
 public:
  /// The next time of day, as a time since the first one's midnight. Throws BadField if the order
  /// of the times leaves their days in doubt.
  WideNs place(WideNs time_of_day);

 private:
  std::optional<WideNs> last_;
  int days_ = 0;
  bool crossed_ = false;
  bool fell_by_hours_ = false;
};

}  // namespace poolbench::detail
