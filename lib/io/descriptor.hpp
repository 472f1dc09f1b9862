#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "core/text.hpp"

namespace halfpixel::io {

/// Throws "ACTION: " and what errno says.
[[noreturn]] inline void fail_with_errno(std::string_view action) {
  fail(action, ": ", std::generic_category().message(errno));
}

/// Owns a file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(number_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) fail_with_errno("cannot write");
      if (count > 0) bytes.remove_prefix(count);
    }
  }

 private:
  int number_;
};

}  // namespace halfpixel::io
