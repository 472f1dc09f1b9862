#pragma once

#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "halfpixel/halfpixel.hpp"

namespace halfpixel::test {

/// A seeded source of the same numbers on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, both included.
  std::int64_t integer(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  double real(double low, double high) {
    return low + ((high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53);
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[integer(0, std::ssize(items) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

/// Floats from 0 to 1; integers over their range, but at most 2^20 in magnitude.
Tensor noise(DType dtype, const Shape& shape, Random& random);
/// 0, 1, 2...
Tensor ramp(DType dtype, const Shape& shape);
Tensor flat(DType dtype, const Shape& shape, double value);
Tensor tensor_of(DType dtype, const Shape& shape, const std::vector<double>& values);

std::vector<double> values_of(const Tensor& tensor);
bool same_bytes(const Tensor& a, const Tensor& b);
/// Infinite if the shapes differ, or if only one side is NaN.
double largest_difference(const Tensor& a, const Tensor& b);

/// From words such as "size=5x5 like=opencv:linear", with "then" between groups.
Request request_of(std::string_view options);
Tensor resized(const Tensor& input, std::string_view options);

}  // namespace halfpixel::test
