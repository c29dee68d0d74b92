#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace poolbench::detail {

/// An nginx `log_format`, as a pattern for the lines that it wrote.
class LogFormat {
 public:
  /// The variables that a replay can use. The clocks come first, the finest of them first.
  enum Variable : std::size_t {
    msec,
    time_iso8601,
    time_local,
    request_time,
    upstream_response_time,
    other
  };
  static constexpr std::array kNames{"msec", "time_iso8601", "time_local", "request_time",
                                     "upstream_response_time"};
  using Values = std::array<std::string_view, kNames.size()>;

  /// Takes the format itself, or the whole directive with its quotes. Throws UsageError.
  explicit LogFormat(const std::string& typed);

  [[nodiscard]] bool has(Variable variable) const;
  /// Whether the format can have written `line`. If so, `values` has the parts of it.
  bool match(std::string_view line, Values& values) const;

 private:
  struct Part {
    Variable variable;
    bool is_list;       // It has a value for each upstream server that was tried.
    std::string after;  // The text up to the next variable.
  };

  void add_variable(const std::string& name);
  bool match_from(std::size_t index, std::string_view rest, Values& values, int& tries) const;

  std::string before_;
  std::vector<Part> parts_;
};

/// What nginx calls `combined`, and writes by default.
inline constexpr const char* kCombinedFormat =
    R"($remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent )"
    R"("$http_referer" "$http_user_agent")";

}  // namespace poolbench::detail
