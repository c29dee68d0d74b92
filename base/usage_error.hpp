#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace poolbench::detail {

/// Bad usage or input. The command prints the message and exits 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file that is missing, unreadable or damaged.
class BadFile : public UsageError {
 public:
  using UsageError::UsageError;
};

/// The error for a `name` that is not among `known`. It suggests one that is close.
UsageError unknown_name(const std::string& what, const std::string& name,
                        const std::vector<std::string>& known);

}  // namespace poolbench::detail
