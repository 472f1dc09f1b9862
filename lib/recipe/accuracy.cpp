#include "recipe/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace halfpixel {
namespace {

bool only_picks_samples(const Recipe& recipe) {
  return std::ranges::all_of(recipe.steps, [](const Step& step) {
    const auto* convert = std::get_if<Convert>(&step);
    return std::holds_alternative<Gather>(step) || std::holds_alternative<Pool>(step) ||
           (convert != nullptr && convert->factor == 1);
  });
}

/// The promise for a result of some type, and the size of its unit in the result's values.
std::pair<Accuracy, double> promise(const Recipe& recipe, DType dtype, double magnitude) {
  Accuracy accuracy;
  double unit = 1;
  if (dtype == DType::float16 && !recipe.modelled_bound) {
    accuracy = {ErrorUnit::last_place, 1};
    unit = float16_last_place(magnitude * gain_of(recipe));
  } else if (is_float(dtype)) {
    accuracy = {ErrorUnit::magnitude, float_bound};
    unit = magnitude * gain_of(recipe);
  }
  if (only_picks_samples(recipe)) accuracy.allowed = 0;
  if (const auto bound = recipe.modelled_bound) {
    // A bound in levels stays one when the integers then become floats.
    const bool was_integer = *bound >= 1 && is_float(dtype);
    accuracy.allowed = was_integer ? (*bound / std::max(magnitude, 1.0)) + float_bound : *bound;
  }
  return {accuracy, unit};
}

template <class T>
double largest_of(const View& input) {
  T largest = 0;
  for (const T value : std::span(static_cast<const T*>(input.data), element_count(input.shape))) {
    const auto size = static_cast<T>(std::abs(value));
    if (size > largest && size <= std::numeric_limits<T>::max()) largest = size;
  }
  return largest;
}

}  // namespace

double gain_of(const Recipe& recipe) {
  double gain = 1;
  for (const Step& step : recipe.steps) {
    if (const auto* convert = std::get_if<Convert>(&step)) gain *= std::abs(convert->factor);
    if (const auto* stack = std::get_if<Stack>(&step)) gain *= gain_of(*stack->pieces[0].recipe);
    if (const auto* normalize = std::get_if<Normalize>(&step)) {
      const auto size = [](float deviation) { return std::abs(deviation); };
      gain /= size(normalize->divisor * std::ranges::min(normalize->deviation, {}, size));
    }
  }
  return gain;
}

double float16_last_place(double value) {
  return std::ldexp(1.0, std::ilogb(std::max(std::abs(value), 0x1p-14)) - 10);
}

double largest_magnitude(const View& input) {
  if (input.dtype == DType::uint8) return largest_of<std::uint8_t>(input);
  if (input.dtype == DType::float32) return largest_of<float>(input);
  double largest = 0;
  for (std::int64_t at = element_count(input.shape); at-- > 0;) {
    const double size = std::abs(load_element(input.data, input.dtype, at));
    if (std::isfinite(size)) largest = std::max(largest, size);
  }
  return largest;
}

double allowed_error(const Recipe& recipe, double magnitude) {
  const auto [accuracy, unit] = promise(recipe, recipe.output.dtype, magnitude);
  return accuracy.allowed * unit;
}

Accuracy measure_accuracy(const Recipe& recipe, const Tensor& input, const Tensor& result,
                          const Tensor& expected) {
  return measure_accuracy(recipe, largest_magnitude(input.view()), result, expected);
}

Accuracy measure_accuracy(const Recipe& recipe, double magnitude, const Tensor& result,
                          const Tensor& expected) {
  auto [accuracy, unit] = promise(recipe, expected.dtype(), magnitude);
  if (result.dtype() == expected.dtype() &&
      std::memcmp(result.data(), expected.data(), expected.byte_size()) == 0) {
    return accuracy;
  }
  // Doubles would round large neighbours together.
  const bool in_int64 = result.dtype() == DType::int64 && expected.dtype() == DType::int64;
  for (std::int64_t at = 0; at < expected.size(); ++at) {
    const double ours = load_element(result.data(), result.dtype(), at);
    const double theirs = load_element(expected.data(), expected.dtype(), at);
    const bool same = in_int64
                          ? result.data<std::int64_t>()[at] == expected.data<std::int64_t>()[at]
                          : ours == theirs || (std::isnan(ours) && std::isnan(theirs));
    if (same) continue;
    if (accuracy.unit == ErrorUnit::last_place && std::isfinite(theirs)) {
      unit = float16_last_place(theirs);
    }
    double difference = std::max(std::abs(ours - theirs), in_int64 ? 1.0 : 0.0);
    if (std::isnan(difference)) difference = std::numeric_limits<double>::infinity();
    ++accuracy.mismatched;
    accuracy.max_abs = std::max(accuracy.max_abs, difference);
    const double error = difference / unit;
    if (error > accuracy.allowed) ++accuracy.breaches;
    if (error > accuracy.largest) {
      accuracy.largest = error;
      accuracy.worst = at;
    }
  }
  return accuracy;
}

}  // namespace halfpixel
