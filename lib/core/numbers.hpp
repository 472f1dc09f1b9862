// Lets one formula serve plain numbers and the symbolic ones of an ONNX graph. Such a formula is a
// template that calls these functions unqualified, and uses `select` in place of `if` and `?:`.
#pragma once

#include <cmath>
#include <type_traits>

namespace halfpixel {

using std::abs;
using std::ceil;
using std::cos;
using std::floor;
using std::fma;
using std::rint;
using std::round;
using std::sin;
using std::sqrt;
using std::trunc;

template <class T>
concept PlainNumber = std::is_arithmetic_v<T>;

template <class To, PlainNumber From>
constexpr To cast(From value) {
  return static_cast<To>(value);
}

/// `T` if `Number` is plain, and its symbolic form if `Number` is symbolic.
template <class T, class Number>
using Like = decltype(cast<T>(std::declval<Number>()));

/// Both values are worked out, so neither may divide a whole number by zero.
template <PlainNumber A, PlainNumber B>
constexpr std::common_type_t<A, B> select(bool condition, A if_true, B if_false) {
  return condition ? if_true : if_false;
}

template <PlainNumber A, PlainNumber B>
constexpr std::common_type_t<A, B> lesser(A a, B b) {
  return select(b < a, b, a);
}

template <PlainNumber A, PlainNumber B>
constexpr std::common_type_t<A, B> greater(A a, B b) {
  return select(a < b, b, a);
}

template <class Number, class Low, class High>
constexpr auto clamped(const Number& value, const Low& lowest, const High& highest) {
  return lesser(greater(value, lowest), highest);
}

}  // namespace halfpixel
