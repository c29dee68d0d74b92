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
  bool has_zone = false;         ///< Without one, it is read as UTC.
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

}  // namespace poolbench::detail
