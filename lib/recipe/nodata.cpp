#include "recipe/nodata.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/overloaded.hpp"
#include "core/text.hpp"
#include "recipe/build.hpp"
#include "recipe/separable.hpp"

namespace halfpixel {
namespace {

bool is_sum(const Step& step) {
  return std::holds_alternative<Filter>(step) || std::holds_alternative<Joint>(step);
}

DivideValid division_for(double missing, DType dtype) {
  if (!is_float(dtype)) {
    const ValueRange range = range_of(dtype);
    return {missing, missing == range.highest ? missing - 1 : missing + 1, range};
  }
  const double unit = dtype == DType::float16 ? 0x1p-10 : 0x1p-23;
  return {missing, missing == 0 ? unit * unit : missing * (1 - unit)};
}

}  // namespace

std::optional<double> marker_in(DType dtype, double marker) {
  const auto [lowest, highest] = range_of(dtype);
  if (!is_float(dtype)) {
    const bool fits = marker >= lowest && marker <= highest && marker == std::trunc(marker);
    return fits ? std::optional(marker) : std::nullopt;
  }
  // The largest float is often written with too few digits, as -3.40282e+38.
  if (std::abs((std::abs(marker) / highest) - 1) < 2e-6) return std::copysign(highest, marker);
  if (std::isfinite(marker) && std::abs(marker) > highest) return std::nullopt;
  double element = 0;
  store_element(&element, {dtype}, 0, marker);
  return load_element(&element, dtype, 0);
}

Recipe leaving_out(double missing, Recipe recipe) {
  std::ptrdiff_t sums_left = std::ranges::count_if(recipe.steps, is_sum);
  if (sums_left == 0) return recipe;
  const DType dtype = recipe.output.dtype;
  // Eight spare bits keep flat regions flat.
  const bool narrow = size_of(recipe.input.dtype) <= 2 && size_of(dtype) <= 2;
  const Arithmetic arithmetic{narrow ? Precision::float32 : Precision::float64,
                              Sum::fused,
                              {narrow ? DType::float32 : DType::float64}};
  Recipe result(recipe.input);
  result.maps = recipe.maps;
  result.profile = recipe.profile;

  const auto is_weighed = [&] { return result.output.shape.size() > recipe.input.shape.size(); };
  const auto add_sum = [&](std::vector<Joint::Axis> passes) {
    if (!is_weighed()) result.add(WeighValid{missing, arithmetic.store.dtype});
    for (auto& [axis, taps] : passes) {
      for (std::int64_t k = 0; k < taps.outputs(); ++k) normalize<double>(taps[k]);
      result.add(Filter{axis, merged(taps), arithmetic});
    }
    if (--sums_left > 0) return;
    result.add(division_for(missing, dtype));
    add_cast(result, {dtype});
  };
  for (Step& step : recipe.steps) {
    std::visit(Overloaded{
                   [&](Gather& gather) {
                     if (is_weighed()) gather.fill = {0};
                     result.add(std::move(gather));
                   },
                   [&](Filter& filter) { add_sum({{filter.axis, real_weights(filter)}}); },
                   [&](Joint& joint) { add_sum(real_weights(joint)); },
                   [](Convert& convert) {
                     if (convert.factor == 1) return;
                     fail("--nodata cannot go with a profile that rescales the values");
                   },
                   [](SplinePrefilter&) {
                     fail("--nodata cannot go with a spline, to which every sample contributes");
                   },
                   [](auto&) {},
               },
               step);
  }
  return result;
}

}  // namespace halfpixel
