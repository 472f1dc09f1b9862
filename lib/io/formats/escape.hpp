#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>

#include "core/text.hpp"

namespace halfpixel::io {

/// libjpeg and libpng report an error by never returning. This turns that into an exception.
class Escape {
 public:
  /// `prefix` starts the message.
  explicit Escape(const char* prefix) : prefix_(prefix) {}

  /// The jump passes over `calls` and the library's callbacks, so these must hold nothing that
  /// has a destructor. Whatever has one belongs to the caller, which the exception unwinds.
  template <class Calls>
  void guard(const Calls& calls) {
    if (setjmp(target_) != 0) fail(prefix_, message_.data());
    calls();
  }

  [[noreturn]] void jump(const char* message) {
    std::snprintf(message_.data(), message_.size(), "%s", message);
    std::longjmp(target_, 1);
  }

 private:
  const char* prefix_;
  std::jmp_buf target_{};
  std::array<char, 256> message_{};
};

}  // namespace halfpixel::io
