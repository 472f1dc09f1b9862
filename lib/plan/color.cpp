#include "plan/color.hpp"

#include <array>

#include "core/text.hpp"
#include "plan/steps_after.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

struct Luma {
  std::array<double, 3> weights;
  Arithmetic arithmetic;
  /// Each channel is first multiplied by this, in float32.
  double prescale = 1;
};

/// How a library weighs red, green and blue. The rest get Rec. 601, rounded to nearest.
Luma luma_of(std::string_view library, DType dtype) {
  const bool is_byte = dtype == DType::uint8;
  const Precision precision = dtype == DType::float64 ? Precision::float64 : Precision::float32;
  if (library == "pillow" && is_byte) return {{19595, 38470, 7471}, fixed_point(16, dtype)};
  if (library == "opencv" && (is_byte || dtype == DType::uint16)) {
    return {{9798, 19235, 3735},
            {is_byte ? Precision::int32 : Precision::int64,
             Sum::plain,
             {dtype, Rounding::half_up},
             15}};
  }
  if (library == "torch" || library == "torchvision") {
    return {{0.2989, 0.587, 0.114}, {precision, Sum::fused, {dtype, Rounding::toward_zero}}};
  }
  if (library == "tf" || library == "tf1") {
    // Integers go to 0..1, and come back multiplied by half a level more than their largest value.
    const double highest = range_of(dtype).highest;
    const Arithmetic sum{Precision::float32,
                         Sum::plain,
                         {dtype, Rounding::toward_zero},
                         0,
                         is_float(dtype) ? 1 : highest + 0.5};
    return {{0.2989, 0.587, 0.114}, sum, is_float(dtype) ? 1 : 1 / highest};
  }
  if (library == "skimage") {
    const DType result = dtype == DType::float32 ? dtype : DType::float64;
    return {{0.2125, 0.7154, 0.0721}, {Precision::float64, Sum::plain, {result}}};
  }
  if (library == "matlab") {
    return {{0.298936021293775, 0.587043074451121, 0.114020904255103},
            {Precision::float64, Sum::plain, {dtype, Rounding::half_away}}};
  }
  const bool wide = size_of(dtype) == 8 || dtype == DType::int32;
  return {{0.299, 0.587, 0.114}, {wide ? Precision::float64 : precision, Sum::fused, {dtype}}};
}

void add_gray(Recipe& recipe, int channel_axis, std::string_view library) {
  if (library == "skimage" && !is_float(recipe.output.dtype)) {
    recipe.add(Convert{{DType::float64}, 1 / white_level(recipe)});
  }
  const Luma luma = luma_of(library, recipe.output.dtype);
  if (luma.prescale != 1) {
    Taps each;
    for (int channel = 0; channel < 3; ++channel) {
      each.add(channel, luma.prescale);
      each.close_output();
    }
    recipe.add(Filter{channel_axis, std::move(each)});
  }
  Taps taps;
  for (int channel = 0; channel < 3; ++channel) taps.add(channel, luma.weights[channel]);
  taps.close_output();
  recipe.add(Filter{channel_axis, std::move(taps), luma.arithmetic});
}

void add_blend(Recipe& recipe, const Request& request, int channel_axis) {
  const double white = white_level(recipe);
  std::vector<double> background = request.background;
  if (background.empty() || background[0] == white_background) background = {white};
  if (background.size() != 1 && background.size() != 3) {
    fail("--background has ", background.size(), " values; give one, or R,G,B");
  }
  check_fit("--background", background, recipe.output.dtype);
  if (recipe.output.shape[channel_axis] == 2 && background.size() == 3) {
    recipe.add(Gather{channel_axis, {0, 0, 0, 1}});
  }
  recipe.add(Blend{channel_axis, std::move(background), white});
}

}  // namespace

bool changes_color(const Request& request) {
  return request.color != Color::keep && request.color != Color::index;
}

void add_color(Recipe& recipe, const Request& request, int channel_axis, std::string_view library) {
  const auto channels = [&] { return recipe.output.shape[channel_axis]; };
  if (channels() > 4) fail("--color takes 1 to 4 channels, not ", channels());

  // Nearly every library just leaves alpha out.
  const bool blends = !request.background.empty() || library.empty() || library == "skimage";
  if (channels() % 2 == 0 && blends) add_blend(recipe, request, channel_axis);

  const bool is_gray = channels() <= 2;
  std::vector<std::int32_t> order{0, 1, 2};
  if (request.color == Color::bgr) order = {2, 1, 0};
  if (is_gray) order.assign(request.color == Color::gray ? 1 : 3, 0);

  if (request.color == Color::gray && !is_gray) {
    add_gray(recipe, channel_axis, library);
  } else if (order != window(0, channels(), channels())) {
    recipe.add(Gather{channel_axis, std::move(order)});
  }
}

}  // namespace halfpixel
