#pragma once

#include <array>
#include <cstdint>

namespace halfpixel {

/// One sample of each of several lines. The sums that run on these wait on their own results
/// rather than on the width of a vector, so the CPU's narrowest vectors serve.
struct Bundle {
  static constexpr std::int64_t lines = 8;
  using Pair = double __attribute__((vector_size(16)));

  template <class Operation>
  static Bundle of(Operation operation) {
    return {{operation(0), operation(1), operation(2), operation(3)}};
  }
  friend Bundle operator+(const Bundle& a, const Bundle& b) {
    return of([&](int k) { return a.pairs[k] + b.pairs[k]; });
  }
  friend Bundle operator-(const Bundle& a, const Bundle& b) {
    return of([&](int k) { return a.pairs[k] - b.pairs[k]; });
  }
  friend Bundle operator*(const Bundle& a, double b) {
    return of([&](int k) { return a.pairs[k] * b; });
  }
  friend Bundle operator/(const Bundle& a, double b) {
    return of([&](int k) { return a.pairs[k] / b; });
  }
  friend Bundle operator*(double a, const Bundle& b) { return b * a; }
  void operator+=(const Bundle& more) { *this = *this + more; }
  void operator*=(double factor) { *this = *this * factor; }

  std::array<Pair, lines / 2> pairs;
};

}  // namespace halfpixel
