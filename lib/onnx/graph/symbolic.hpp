// Expressions whose type the compiler knows. They convert and mix as C++'s numbers do, so a formula
// written against core/numbers.hpp rounds in the graph exactly where it rounds here.
#pragma once

#include "core/numbers.hpp"
#include "onnx/graph/expr.hpp"

namespace halfpixel::graph {

template <class T>
inline constexpr DType dtype_for = std::is_same_v<T, bool>     ? DType::boolean
                                   : std::is_same_v<T, float>  ? DType::float32
                                   : std::is_same_v<T, double> ? DType::float64
                                                               : DType::int64;

/// `T` is bool, int64, float or double.
template <class T>
class Sym : public Expr {
 public:
  Sym() : Sym(T{}) {}
  template <PlainNumber Number>
  Sym(Number number)  // NOLINT(google-explicit-constructor)
      : Expr(scalar(dtype_for<T>, static_cast<double>(static_cast<T>(number)))) {}
  template <class Other>
  Sym(const Sym<Other>& other)  // NOLINT(google-explicit-constructor)
      : Expr(cast(other, dtype_for<T>)) {}
  explicit Sym(const Expr& expr) : Expr(cast(expr, dtype_for<T>)) {}

  Sym& operator+=(const Sym& other) { return *this = *this + other; }
};

using Bool = Sym<bool>;
using Int = Sym<std::int64_t>;
using Float = Sym<float>;
using Double = Sym<double>;

inline Int length_of(const Expr& x, int axis) { return Int(x.lengths().at(axis)); }

template <class T>
T plain_of(const Sym<T>&);
template <PlainNumber T>
T plain_of(T);

/// What `A` and `B` are converted to when they meet, if either is symbolic.
template <class A, class B,
          class T = decltype(plain_of(std::declval<A>()) + plain_of(std::declval<B>()))>
  requires(!PlainNumber<A> || !PlainNumber<B>)
using Common = Sym<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>>;

/// Picks the overload for expressions.
// NOLINTNEXTLINE(*-return-const-ref-from-parameter)
inline const Expr& untyped(const Expr& x) { return x; }

#define HALFPIXEL_BINARY(name, Result)                       \
  template <class A, class B, class Both = Common<A, B>>     \
  Result name(const A& a, const B& b) {                      \
    return Result(name(untyped(Both(a)), untyped(Both(b)))); \
  }
HALFPIXEL_BINARY(operator+, Both)
HALFPIXEL_BINARY(operator-, Both)
HALFPIXEL_BINARY(operator*, Both)
HALFPIXEL_BINARY(operator/, Both)
HALFPIXEL_BINARY(operator%, Both)
HALFPIXEL_BINARY(lesser, Both)
HALFPIXEL_BINARY(greater, Both)
HALFPIXEL_BINARY(operator<, Bool)
HALFPIXEL_BINARY(operator>, Bool)
HALFPIXEL_BINARY(operator<=, Bool)
HALFPIXEL_BINARY(operator>=, Bool)
HALFPIXEL_BINARY(operator==, Bool)
HALFPIXEL_BINARY(operator!=, Bool)
#undef HALFPIXEL_BINARY

#define HALFPIXEL_UNARY(name)        \
  template <class T>                 \
  Sym<T> name(const Sym<T>& x) {     \
    return Sym<T>(name(untyped(x))); \
  }
HALFPIXEL_UNARY(operator-)
HALFPIXEL_UNARY(operator!)
HALFPIXEL_UNARY(abs)
HALFPIXEL_UNARY(floor)
HALFPIXEL_UNARY(ceil)
HALFPIXEL_UNARY(trunc)
HALFPIXEL_UNARY(rint)
HALFPIXEL_UNARY(round)
HALFPIXEL_UNARY(sqrt)
HALFPIXEL_UNARY(sin)
HALFPIXEL_UNARY(cos)
#undef HALFPIXEL_UNARY

template <class A, class B, class = Common<A, B>>
Bool operator&&(const A& a, const B& b) {
  return Bool(untyped(Bool(a)) && untyped(Bool(b)));
}

template <class A, class B, class = Common<A, B>>
Bool operator||(const A& a, const B& b) {
  return Bool(untyped(Bool(a)) || untyped(Bool(b)));
}

template <class T>
Sym<T> rounded_to_float16(const Sym<T>& x) {
  return Sym<T>(cast(x, DType::float16));
}

template <class To, class From>
Sym<To> cast(const Sym<From>& x) {
  return Sym<To>(x);
}

template <class T>
Sym<T> fma(const Sym<T>& a, const Sym<T>& b, const Sym<T>& c) {
  return Sym<T>(fma(untyped(a), untyped(b), untyped(c)));
}

template <class A, class B, class Both = Common<std::conditional_t<PlainNumber<A>, Sym<A>, A>, B>>
Both select(const Bool& condition, const A& if_true, const B& if_false) {
  return Both(select(untyped(condition), untyped(Both(if_true)), untyped(Both(if_false))));
}

template <class A, class B, class Both = Common<A, B>>
Both select(bool condition, const A& if_true, const B& if_false) {
  return condition ? Both(if_true) : Both(if_false);
}

}  // namespace halfpixel::graph
