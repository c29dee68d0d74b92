#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <poolbench/parameters.hpp>

#include "base/label.hpp"

namespace poolbench::detail {

/// Every parameter's value, defaults included. A duration's key ends in `_ns`.
using ResolvedParameters = std::map<std::string, std::variant<std::int64_t, double, std::string>>;

/// A label, and the parameters that have been read from it.
class ParameterSet {
 public:
  explicit ParameterSet(Label label) : label_(std::move(label)) {}

  [[nodiscard]] const std::string& name() const { return label_.name(); }
  [[nodiscard]] const ResolvedParameters& resolved() const { return resolved_; }
  /// "key=default" for each key that was asked for, in that order.
  [[nodiscard]] std::vector<std::string> defaults() const;

  /// Keeps a key that has been read out of `resolved`. For a new parameter at its default, so that
  /// a label still resolves as it does in the releases that lack the key.
  static void omit(Parameters& parameters, const std::string& key) {
    parameters.set_.resolved_.erase(key);
  }

  /// Throws UsageError if a typed key was never asked for.
  void reject_unknown_keys() const;

 private:
  friend class poolbench::Parameters;

  /// Records that `key` exists. Returns what was typed for it, or null.
  const std::string* declare(const std::string& key, const std::string& shown_default);
  [[nodiscard]] std::string describe(const std::string& key) const;

  Label label_;
  std::vector<std::string> declared_;
  std::map<std::string, std::string> shown_defaults_;
  ResolvedParameters resolved_;
};

}  // namespace poolbench::detail
