// A range along an axis, written as in NumPy: START:STOP.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/numbers.hpp"

namespace halfpixel {

struct SliceEnd {
  /// In pixels, and from the far end if negative; or the numerator of a share.
  double number = 0;
  /// Only for a share.
  std::optional<double> denominator;

  /// Where it lies on an axis. `Real` is double, or its symbolic form.
  template <class Real>
  [[nodiscard]] Real on(const Real& length) const {
    if (denominator) return floor(length * number / *denominator);
    return number < 0 ? Real(greater(length + number, 0.0)) : Real(lesser(length, number));
  }

  [[nodiscard]] std::string text() const;
};

/// An end is whole, or a share such as 0.4 or 1/3, or left out. Throws Error.
std::array<SliceEnd, 2> parse_slice(std::string_view text);

}  // namespace halfpixel
