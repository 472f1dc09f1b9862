// This folder holds the geometry's arithmetic, for plain numbers and for those of an ONNX graph
// alike; see core/numbers.hpp. Other code calls the plain forms, one folder up.
#pragma once

#include <cstdint>

#include "core/limits.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "halfpixel/request.hpp"

namespace halfpixel::formula {

using halfpixel::select;

template <class Number>
using Whole = Like<std::int64_t, Number>;

/// `value`, if the condition holds. Otherwise this throws, as a graph fails when it runs.
template <class Number, class... Parts>
Number required(Number value, bool condition, const Parts&... message) {
  if (!condition) fail(message...);
  return value;
}

template <class Int>
Int checked_length(std::string_view flag, const Int& length) {
  return required(length, length >= 1 && length <= longest_axis, flag, ": the length ", length,
                  " is not between 1 and ", longest_axis);
}

template <class Number>
struct Sides {
  Number width;
  Number height;

  static Sides of(Size size) { return {Number(size.width), Number(size.height)}; }

  [[nodiscard]] Number shorter() const { return lesser(width, height); }
  [[nodiscard]] Number longer() const { return greater(width, height); }
  [[nodiscard]] Number area() const { return width * height; }
  template <class Function>
  [[nodiscard]] auto each(const Function& function) const -> Sides<decltype(function(width))> {
    return {function(width), function(height)};
  }
  template <class T>
  [[nodiscard]] Sides<Like<T, Number>> as() const {
    return {cast<T>(width), cast<T>(height)};
  }
  /// These lengths, with the longer one where this picture has its longer side.
  [[nodiscard]] Sides oriented(const Number& longer, const Number& shorter) const {
    return select(width >= height, Sides{longer, shorter}, Sides{shorter, longer});
  }
};

template <class Bool, class Number>
Sides<Number> select(const Bool& condition, const Sides<Number>& if_true,
                     const Sides<Number>& if_false) {
  return {select(condition, if_true.width, if_false.width),
          select(condition, if_true.height, if_false.height)};
}

template <class Int>
Sides<Int> checked_lengths(std::string_view flag, const Sides<Int>& size) {
  return size.each([&](const Int& length) { return checked_length(flag, length); });
}

inline Size plain(Sides<std::int64_t> size) { return {size.width, size.height}; }

}  // namespace halfpixel::formula
