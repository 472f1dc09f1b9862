// Numbers in sentences for people.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>

#include "core/text.hpp"

namespace halfpixel {

/// A number cut to some significant digits.
inline double significant(double number, int digits) {
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.data(), text.data() + text.size(), number,
                                     std::chars_format::general, digits);
  std::from_chars(text.data(), written.ptr, number);
  return number;
}

/// Rounded to a few significant digits, but a whole part is never cut short.
inline std::string brief(double number, int digits = 3) {
  std::array<char, 32> text{};
  if (std::abs(number) >= std::pow(10, digits - 1) && std::abs(number) < 1e9) {
    std::snprintf(text.data(), text.size(), "%.0f", number);
  } else {
    std::snprintf(text.data(), text.size(), "%.*g", digits, number + 0.0);
  }
  return text.data();
}

/// "1 pixel", "0.5 pixels"
inline std::string counted(double number, std::string_view noun) {
  const std::string text = brief(number);
  return concat(text, " ", noun, text == "1" ? "" : "s");
}

}  // namespace halfpixel
