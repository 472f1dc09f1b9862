// The steps that change each value on its own: casts, normalisation and depth.
#include <algorithm>
#include <array>
#include <cmath>

#include "plan/value.hpp"
#include "recipe/build.hpp"
#include "recipe/nodata.hpp"

namespace halfpixel {
namespace {

using Range = Value::Range;

/// Filters overshoot 0..1 by less than this, and data from -1 or up to 255 lies beyond it.
constexpr ValueRange plausible_floats{-0.9, 1.9};

/// Changes the type and keeps the values. Running the step refuses those that do not fit.
void add_exact_cast(Recipe& recipe, DType dtype, Rounding rounding) {
  const ValueRange from = range_of(recipe.output.dtype);
  const ValueRange to = range_of(dtype);
  const bool always_fits = to.lowest <= from.lowest && from.highest <= to.highest;
  add_cast(recipe, {dtype, rounding, always_fits ? Overflow::saturate : Overflow::refuse});
  if (recipe.missing) recipe.missing = marker_in(dtype, *recipe.missing);
}

void add_depth(Value& value, Store store) {
  Recipe& recipe = value.recipe;
  if (value.range == Range::lost)
    fail("--depth cannot go with --mean or --std, after which values have no full range");
  if (value.range == Range::unknown)
    fail("--depth cannot tell the full range of ", recipe.input.dtype,
         "; --dtype keeps the values");
  const double black = recipe.white * value.black_share;
  const double factor = white_of(store.dtype) / (recipe.white - black);
  if (black != 0) recipe.add(Normalize{no_axis, 1, {static_cast<float>(black)}, {1}});
  if (value.dtype() == store.dtype && factor == 1) return;
  Convert convert{store, factor};
  if (value.range == Range::assumed) convert.plausible = plausible_floats;
  if (value.range == Range::stated) convert.plausible = {-HUGE_VAL, HUGE_VAL};
  // float32 times 255 is a float32, whose rounding gives back the level that it was made from.
  const bool in_float32 = value.dtype() == DType::float32 && factor != 1 &&
                          store.rounding == Rounding::toward_zero && !recipe.missing;
  if (in_float32) convert.store = {DType::float32};
  recipe.add(convert);
  add_cast(recipe, store);
  if (!recipe.missing) return;
  double element = 0;
  store_element(&element, store, 0, (*recipe.missing - black) * factor);
  recipe.missing = load_element(&element, store.dtype, 0);
}

}  // namespace

void add_step(Value& value, const step::Cast& cast) {
  add_exact_cast(value.recipe, cast.dtype, Rounding::half_even);
  if (value.range == Range::assumed) value.reset_range();
}

void add_step(Value& value, const step::Normalize& normalize) {
  Recipe& recipe = value.recipe;
  const std::size_t count = std::max({normalize.mean.size(), normalize.std.size(), std::size_t{1}});
  const int channel_axis = count == 1 ? no_axis : value.axis_of('C');
  const std::size_t channels = channel_axis == no_axis ? 1 : value.shape()[channel_axis];
  const auto for_each_channel = [&](std::string_view flag, const std::vector<double>& given,
                                    float fallback) {
    if (given.size() > 1 && given.size() != channels) {
      fail(flag, " has ", given.size(), " values for ", channels,
           channels == 1 ? " channel" : " channels",
           given.size() == 3 && channels <= 4 ? "; --color rgb makes three" : "");
    }
    check_fit(flag, given, DType::float32);
    std::vector<float> values(count, fallback);
    for (std::size_t k = 0; k < count && !given.empty(); ++k) {
      values[k] = static_cast<float>(given[k % given.size()]);
    }
    return values;
  };
  Normalize step{channel_axis, static_cast<float>(normalize.divide.value_or(1)),
                 for_each_channel("--mean", normalize.mean, 0),
                 for_each_channel("--std", normalize.std, 1)};
  // One 16-bit file among 8-bit ones would otherwise give values 257 times too large.
  if (step.divisor == 255 && value.image && recipe.white == white_of(DType::uint16)) {
    fail("dividing by 255 suits 8-bit images, and this one has 16 bits; give --divide 65535");
  }
  if (recipe.missing) recipe.missing = marker_in(DType::float32, *recipe.missing);
  if (recipe.missing) step.missing = static_cast<float>(*recipe.missing);
  // A divisor that float32 cannot hold is still exact as a factor, if that holds its reciprocal.
  const double divisor = normalize.divide.value_or(1);
  const double factor = static_cast<float>(1 / divisor);
  if (step.divisor != divisor && 1 / factor == divisor && !recipe.missing) {
    recipe.add(Convert{{DType::float32}, factor});
    step.divisor = 1;
  }
  recipe.add(std::move(step));

  // --divide states the range, as in --divide 4095 for 12-bit data.
  value.reset_range();
  const bool shifts = !normalize.mean.empty() || !normalize.std.empty();
  value.range = shifts ? Range::lost : Range::stated;
  value.bands = value.bands || shifts;
}

void add_step(Value& value, const step::Clamp& clamp) {
  Recipe& recipe = value.recipe;
  if (recipe.missing) fail("--clamp would make values of the samples that --nodata marks");
  check_fit("--clamp", std::array{clamp.lowest, clamp.highest}, value.dtype());
  recipe.add(Convert{{value.dtype()}, 1, ValueRange{clamp.lowest, clamp.highest}});
}

void add_step(Value& value, const step::Retype& retype) {
  const Rounding rounding = retype.truncates ? Rounding::toward_zero : Rounding::half_even;
  if (retype.is_depth) {
    add_depth(value, {retype.dtype, rounding});
  } else {
    add_exact_cast(value.recipe, retype.dtype, rounding);
  }
  if (!is_float(retype.dtype)) value.reset_range();
}

}  // namespace halfpixel
