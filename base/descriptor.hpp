#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace poolbench::detail {

/// Passes a system call's result through, or throws std::system_error if it is negative.
template <class Result>
Result or_throw(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

  /// Writes all of `bytes`, or throws std::system_error with `action` as its text.
  void write_all(std::string_view bytes, const std::string& action) const {
    while (!bytes.empty()) {
      bytes.remove_prefix(or_throw(write(number_, bytes.data(), bytes.size()), action.c_str()));
    }
  }

 private:
  int number_;
};

}  // namespace poolbench::detail
