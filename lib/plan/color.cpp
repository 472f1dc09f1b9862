// The step that changes the channels, and the levels of a colour.
#include <algorithm>
#include <cmath>

#include "pipeline/colors.hpp"
#include "plan/value.hpp"
#include "recipe/build.hpp"
#include "recipe/nodata.hpp"

namespace halfpixel {
namespace {

void add_gray(Recipe& recipe, int channel_axis, const Luma& luma) {
  Recipe part(recipe.output);
  if (luma.prescale != 1) {
    Taps each;
    for (int channel = 0; channel < 3; ++channel) {
      each.add(channel, luma.prescale);
      each.close_output();
    }
    part.add(Filter{channel_axis, std::move(each)});
  }
  Taps taps;
  for (int channel = 0; channel < 3; ++channel) taps.add(channel, luma.weights[channel]);
  taps.close_output();
  part.add(Filter{channel_axis, std::move(taps), luma.arithmetic});
  recipe.append(recipe.missing ? leaving_out(*recipe.missing, std::move(part)) : std::move(part));
}

/// In float64, so that a mean which is whole comes out whole.
Luma luma_of_parts(const std::vector<double>& parts, DType dtype) {
  const double total = parts[0] + parts[1] + parts[2];
  return {{parts[0] / total, parts[1] / total, parts[2] / total},
          {Precision::float64, Sum::fused, {dtype}}};
}

/// `background` is in the values that the step was given, of which `white` was the white.
void add_blend(Recipe& recipe, int channel_axis, std::vector<double> background, double white) {
  for (double& level : background)
    level = level == step::white_background ? recipe.white : level * recipe.white / white;
  if (background.empty()) background = {recipe.white};
  if (recipe.output.shape[channel_axis] == 2 && background.size() == 3) {
    recipe.add(Gather{channel_axis, {0, 0, 0, 1}});
  }
  recipe.add(Blend{channel_axis, std::move(background), recipe.white});
}

void check_background(const std::vector<double>& background, DType dtype) {
  if (background.empty() || background[0] == step::white_background) return;
  if (background.size() != 1 && background.size() != 3) {
    fail("--background has ", background.size(), " values; give one, or R,G,B");
  }
  check_fit("--background", background, dtype);
}

void add_channel_axis(Value& value) {
  std::string& layout = value.recipe.output_layout;
  if (layout != "HW" && layout != "THW")
    fail("--color needs a channel axis, and the layout is ", layout);
  Rearrange view{layout == "HW" ? std::vector{0, 1, no_axis} : std::vector{0, 1, 2, no_axis}};
  value.recipe.add(std::move(view));
  layout += 'C';
  value.gained_channels = true;
}

/// One level for a grey, and otherwise red, green and blue.
std::vector<double> levels_of(const Value& value, std::string_view flag, const Paint& paint) {
  if (value.range == Value::Range::lost || value.range == Value::Range::unknown) {
    fail(flag, ": ", value.dtype(), " values have no known white here, so give numbers for ",
         text_of(paint));
  }
  const double white = value.recipe.white;
  const double black = white * value.black_share;
  std::vector<double> levels;
  for (const double level : std::span(paint).first(3)) {
    const double exact = black + (level * (white - black) / 255);
    levels.push_back(is_float(value.dtype()) ? exact : std::round(exact));
  }
  if (std::ranges::count(levels, levels[0]) == 3) levels.resize(1);
  return levels;
}

std::vector<double> background_levels(const Value& value, const std::vector<double>& background) {
  const auto paint = paint_in(background);
  if (!paint) return background;
  if ((*paint)[3] != 255) fail("--background must be opaque, and ", text_of(*paint), " is not");
  return levels_of(value, "--background", *paint);
}

}  // namespace

std::vector<double> fill_levels(const Value& value, const Subject& subject,
                                const std::vector<double>& fill) {
  const auto paint = paint_in(fill);
  if (!paint) return fill;
  std::vector<double> levels = levels_of(value, "--fill", *paint);
  const bool has_alpha = subject.may_have_alpha();
  const auto colors = static_cast<std::size_t>(subject.channels() - (has_alpha ? 1 : 0));
  const double alpha = (*paint)[3];
  if ((levels.size() == 3 && colors != 3) || (alpha != 255 && !has_alpha)) {
    fail("--fill ", text_of(*paint), " does not suit ", subject.channels(),
         subject.channels() == 1 ? " channel" : " channels",
         alpha == 255 && colors == 1 ? "; --color rgb makes three" : "");
  }
  if (value.is_bgr) std::ranges::reverse(levels);
  if (!has_alpha) return levels;
  levels.resize(colors, double{levels[0]});
  levels.push_back(levels_of(value, "--fill", {alpha, alpha, alpha, 255})[0]);
  return levels;
}

void add_step(Value& value, const step::Recolor& recolor) {
  const bool to_gray = recolor.color == Color::gray;
  if (value.axis_of('C') == no_axis) {
    if (to_gray) return;
    add_channel_axis(value);
  }
  Recipe& recipe = value.recipe;
  const int axis = value.axis_of('C');
  const auto channels = [&] { return value.shape()[axis]; };
  if (channels() > 4) fail("--color takes 1 to 4 channels, not ", channels());
  if (channels() % 2 == 0 && value.bands)
    fail("--color would take the last channel for alpha, which it is not");

  const Conventions conventions = recolor.like.empty() ? Conventions{.blends_alpha = true}
                                                       : Profile(recolor.like).conventions();
  const bool blends =
      channels() % 2 == 0 && (conventions.blends_alpha || !recolor.background.empty());
  const auto background =
      blends ? background_levels(value, recolor.background) : std::vector<double>{};
  check_background(background, value.dtype());
  const double white = recipe.white;
  const bool mixes = blends || (to_gray && channels() > 2);
  if (conventions.mixes_floats && mixes && !is_float(value.dtype())) {
    if (recipe.missing) fail("--nodata cannot go with a profile that rescales the values");
    recipe.add(Convert{{DType::float64}, 1 / white});
  }
  if (blends) add_blend(recipe, axis, background, white);

  if (to_gray && channels() > 2) {
    return add_gray(recipe, axis,
                    recolor.luma.empty() ? conventions.luma(value.dtype())
                                         : luma_of_parts(recolor.luma, value.dtype()));
  }
  std::vector<std::int32_t> order{0, 1, 2};
  if (recolor.color == Color::bgr) {
    order = {2, 1, 0};
    value.is_bgr = !value.is_bgr;
  }
  if (channels() <= 2) order.assign(to_gray ? 1 : 3, 0);
  if (order != window(0, channels(), channels())) recipe.add(Gather{axis, std::move(order)});
}

}  // namespace halfpixel
