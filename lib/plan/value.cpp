#include "plan/value.hpp"

#include <cmath>

namespace halfpixel {

Value::Value(Subject subject)
    : recipe(std::move(subject.input)),
      image(subject.image),
      bands(subject.bands),
      labels(subject.labels),
      input_spacing(std::move(subject.spacing)) {
  recipe.layout = recipe.output_layout = subject.layout;
  recipe.missing = subject.missing;
  reset_range();
}

Subject Value::subject() const {
  Subject subject{recipe.output, recipe.output_layout,         image,
                  bands,         labels && !is_float(dtype()), recipe.missing};
  if (input_spacing.empty()) return subject;
  for (const int origin : recipe.origins) {
    subject.spacing.push_back(
        origin == no_axis ? 0 : input_spacing[origin] * std::abs(recipe.maps[origin].step));
  }
  return subject;
}

void Value::reset_range() {
  recipe.white = white_of(dtype());
  black_share = is_float(dtype()) ? 0 : range_of(dtype()).lowest / recipe.white;
  range = size_of(dtype()) > 2 ? Range::unknown : Range::of_type;
  if (is_float(dtype())) range = Range::assumed;
}

void check_fit(std::string_view flag, std::span<const double> values, DType dtype) {
  const auto [lowest, highest] = range_of(dtype);
  for (const double value : values) {
    if (is_float(dtype) && !std::isfinite(value)) continue;
    if (value < lowest || value > highest) fail(flag, ": ", value, " does not fit ", dtype);
  }
}

}  // namespace halfpixel
