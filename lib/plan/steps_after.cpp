#include "plan/steps_after.hpp"

#include <algorithm>

#include "plan/layout.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// Keeps `count` samples from `first` on, and fills what lies beyond the ends.
void add_window(Recipe& recipe, const Call& call, int axis, std::int64_t first,
                std::int64_t count) {
  const std::int64_t length = recipe.output.shape[axis];
  if (count == length) return;
  if (count < 1 || count > longest_axis) {
    fail("a crop or pad of ", count, " is not between 1 and ", longest_axis);
  }
  Gather gather{axis, window(first, count, length)};
  if (count > length) {
    gather.fill = call.fill();
    gather.channel_axis = call.axis_of('C');
    check_fit("--fill", gather.fill, recipe.output.dtype);
  }
  recipe.add(std::move(gather));
  recipe.maps[axis].start += recipe.maps[axis].step * static_cast<double>(first);
}

/// Where a centre crop starts, when the axis is `excess` longer than it.
std::int64_t crop_start(const Call& call, std::int64_t excess) {
  const bool torchvision = call.like && call.like->framework().name == "torchvision";
  const CropRounding rounding = call.request.crop_rounding.value_or(
      torchvision ? CropRounding::half_even : CropRounding::floor);
  if (rounding == CropRounding::floor) return excess >> 1;
  // torchvision pads an image that is too small, and then puts the odd pixel last.
  if (rounding == CropRounding::toward_zero || excess < 0) return excess / 2;
  return static_cast<std::int64_t>(
      round_to_integer(static_cast<double>(excess) / 2, Rounding::half_even));
}

void add_crop_and_pad(Recipe& recipe, const Call& call) {
  const Request& request = call.request;
  if (request.crop_rounding && !request.crop) fail("--crop-rounding needs --crop");
  if (!request.crop && !request.pad) return;
  const int x = call.axis_of('W');
  const int y = call.axis_of('H');
  if (y == no_axis) fail("--crop and --pad need a height, and the layout is ", call.layout);
  const Shape& shape = recipe.output.shape;
  if (request.crop) {
    const auto [width, height] = *request.crop;
    add_window(recipe, call, x, crop_start(call, shape[x] - width), width);
    add_window(recipe, call, y, crop_start(call, shape[y] - height), height);
  }
  if (request.pad) {
    const auto [width, height] = *request.pad;
    if (width < shape[x] || height < shape[y]) {
      fail("--pad ", width, "x", height, " is smaller than the image, which is ", shape[x], "x",
           shape[y], "; --fit shrinks it first");
    }
    add_window(recipe, call, x, (shape[x] - width) / 2, width);
    add_window(recipe, call, y, (shape[y] - height) / 2, height);
  }
}

void add_normalize(Recipe& recipe, const Call& call) {
  const Request& request = call.request;
  if (!request.divide && request.mean.empty() && request.std.empty()) return;
  const std::size_t count = std::max({request.mean.size(), request.std.size(), std::size_t{1}});
  const int channel_axis = count == 1 ? no_axis : call.axis_of('C');
  const std::size_t channels = channel_axis == no_axis ? 1 : recipe.output.shape[channel_axis];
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
  Normalize step{channel_axis, static_cast<float>(request.divide.value_or(1)),
                 for_each_channel("--mean", request.mean, 0),
                 for_each_channel("--std", request.std, 1)};
  // One 16-bit file among 8-bit ones would otherwise give values 257 times too large.
  if (step.divisor == 255 && request.image && recipe.input.dtype == DType::uint16) {
    fail("dividing by 255 suits 8-bit images, and this one has 16 bits; give --divide 65535");
  }
  if (step.divisor == 0) fail("--divide cannot be zero");
  if (std::ranges::count(step.deviation, 0) != 0) fail("--std cannot be zero");
  recipe.add(std::move(step));
}

Rounding final_rounding(const Request& request) {
  return request.truncate ? Rounding::toward_zero : Rounding::half_even;
}

void add_depth(Recipe& recipe, const Request& request, int depth) {
  if (depth != 8 && depth != 16) fail("--depth is 8 or 16, not ", depth);
  if (request.dtype) fail("--dtype and --depth each set the output's type; give one");
  if (!request.mean.empty() || !request.std.empty()) {
    fail("--depth cannot go with --mean or --std, after which values have no full range");
  }
  const DType source = recipe.input.dtype;
  if (source == DType::int32 || source == DType::int64) {
    fail("--depth cannot tell the full range of ", source, "; --dtype keeps the values");
  }
  // --divide states the range, as in --divide 4095 for 12-bit data.
  double white = request.divide ? 1 : white_level(recipe);
  if (!request.divide && (source == DType::int8 || source == DType::int16)) {
    const auto [lowest, highest] = range_of(source);
    const double black = white * lowest / highest;
    recipe.add(Normalize{no_axis, 1, {static_cast<float>(black)}, {1}});
    white -= black;
  }
  const DType dtype = depth == 8 ? DType::uint8 : DType::uint16;
  const double factor = range_of(dtype).highest / white;
  if (recipe.output.dtype != dtype || factor != 1) {
    recipe.add(Convert{{dtype, final_rounding(request)}, factor});
  }
}

void arrange(Recipe& recipe, const Call& call, const std::string& layout) {
  if (layout == call.layout) return;
  for (std::size_t axis = 0; axis < call.layout.size(); ++axis) {
    if (layout.find(call.layout[axis]) == std::string::npos && recipe.output.shape[axis] != 1) {
      fail("--out-layout ", layout, " leaves out the ", call.layout[axis], " axis of ", call.layout,
           ", whose length is ", recipe.output.shape[axis]);
    }
  }
  recipe.output_order.clear();
  for (const char letter : layout) recipe.output_order.push_back(call.axis_of(letter));
}

}  // namespace

double white_level(const Recipe& recipe) {
  double white = is_float(recipe.input.dtype) ? 1 : range_of(recipe.input.dtype).highest;
  for (const Step& step : recipe.steps) {
    if (const auto* convert = std::get_if<Convert>(&step)) white *= convert->factor;
  }
  return white;
}

void check_fit(std::string_view flag, std::span<const double> values, DType dtype) {
  const auto [lowest, highest] = range_of(dtype);
  for (const double value : values) {
    if (value < lowest || value > highest) fail(flag, ": ", value, " does not fit ", dtype);
  }
}

void add_exact_cast(Recipe& recipe, DType dtype, Rounding rounding) {
  const ValueRange from = range_of(recipe.output.dtype);
  const ValueRange to = range_of(dtype);
  const bool always_fits = to.lowest <= from.lowest && from.highest <= to.highest;
  add_cast(recipe, {dtype, rounding, always_fits ? Overflow::saturate : Overflow::refuse});
}

void add_steps_after(Recipe& recipe, const Call& call) {
  const Request& request = call.request;
  add_crop_and_pad(recipe, call);
  add_normalize(recipe, call);
  if (request.truncate && !request.dtype && !request.depth) {
    fail("--truncate needs --dtype or --depth");
  }
  if (request.depth) add_depth(recipe, request, *request.depth);
  if (request.dtype) add_exact_cast(recipe, *request.dtype, final_rounding(request));
  if (!request.out_layout.empty()) {
    arrange(recipe, call, parse_layout(request.out_layout));
  } else if (request.color == Color::gray && call.layout == "HWC") {
    arrange(recipe, call, "HW");
  }
}

}  // namespace halfpixel
