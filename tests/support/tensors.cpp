#include "support/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/element.hpp"
#include "core/text.hpp"

namespace halfpixel::test {

Tensor noise(DType dtype, const Shape& shape, Random& random) {
  Tensor tensor(dtype, shape);
  const auto low = static_cast<std::int64_t>(std::max(range_of(dtype).lowest, -0x1p20));
  const auto high = static_cast<std::int64_t>(std::min(range_of(dtype).highest, 0x1p20));
  for (std::int64_t at = 0; at < tensor.size(); ++at) {
    tensor.set(
        at, is_float(dtype) ? random.real(0, 1) : static_cast<double>(random.integer(low, high)));
  }
  return tensor;
}

Tensor ramp(DType dtype, const Shape& shape) {
  Tensor tensor(dtype, shape);
  for (std::int64_t at = 0; at < tensor.size(); ++at) tensor.set(at, static_cast<double>(at));
  return tensor;
}

Tensor flat(DType dtype, const Shape& shape, double value) {
  return tensor_of(dtype, shape, std::vector(element_count(shape), value));
}

Tensor tensor_of(DType dtype, const Shape& shape, const std::vector<double>& values) {
  Tensor tensor(dtype, shape);
  for (std::int64_t at = 0; at < tensor.size(); ++at) tensor.set(at, values.at(at));
  return tensor;
}

std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values(tensor.size());
  for (std::int64_t at = 0; at < tensor.size(); ++at) values[at] = tensor.at(at);
  return values;
}

bool same_bytes(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::memcmp(a.data(), b.data(), a.byte_size()) == 0;
}

double largest_difference(const Tensor& a, const Tensor& b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.shape() != b.shape()) return infinity;
  double largest = 0;
  for (std::int64_t at = 0; at < a.size(); ++at) {
    if (std::isnan(a.at(at)) != std::isnan(b.at(at))) return infinity;
    largest = std::fmax(largest, std::abs(a.at(at) - b.at(at)));
  }
  return largest;
}

Request request_of(std::string_view options) {
  std::vector<Request> groups(1);
  for (const std::string_view word : split(options, ' ')) {
    const auto equals = word.find('=');
    if (word == "then") {
      groups.emplace_back();
    } else if (!word.empty()) {
      set_option(groups.back(), word.substr(0, equals), word.substr(equals + 1));
    }
  }
  return groups.size() == 1 ? groups[0] : Request{.steps = groups};
}

Tensor resized(const Tensor& input, std::string_view options) {
  return resize(input.view(), request_of(options));
}

}  // namespace halfpixel::test
