// Flat records out of JSON of any size, without building its tree.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/trace/input.hpp"

namespace poolbench::detail {

struct RecordShape {
  /// The arrays whose objects are records, each by the keys that lead to it: ".a.b", or "" at the
  /// top.
  std::vector<std::string_view> paths;
  std::vector<std::string_view> keys;
};

/// A record's text or number for each of the keys, or an empty text. It may throw BadField, to
/// which the line is added.
using RecordSink = std::function<void(std::span<const std::string> values)>;

/// Reads one value of JSON after another, and returns any warning. An array at the top may lack its
/// end. Throws UsageError, which is a WrongFormat before the first record.
std::vector<std::string> read_records(Input& input, const RecordShape& shape,
                                      const RecordSink& use);

}  // namespace poolbench::detail
