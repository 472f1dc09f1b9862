// Pillow's Image.resize, on the image that Image.fromarray makes of the input.
#include <algorithm>
#include <array>
#include <cmath>

#include "profiles/blocks.hpp"
#include "profiles/frameworks.hpp"
#include "profiles/pillow_taps.hpp"
#include "profiles/quick_lanczos.hpp"
#include "profiles/reader.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace pillow {

std::optional<Taps> quick_lanczos_taps(const Span& span) {
  Taps taps = taps_by(QuickLanczos(1 / std::max(span.float_step(), 1.0)), span, 3);
  const auto is_in_doubt = [](const Tap& tap) {
    constexpr double one = 1 << weight_bits;
    // Normalising adds the errors of the other weights.
    constexpr double margin = 16 * QuickLanczos::largest_error * one;
    return std::abs((tap.weight * one) - std::rint(tap.weight * one)) > 0.5 - margin;
  };
  if (std::ranges::any_of(taps.all(), is_in_doubt)) return std::nullopt;
  return taps;
}

namespace {

using Kernel = BasicKernel<std::int64_t, Taps>;

/// Width, then height.
using Box = std::array<Span, 2>;

Box box_of(const Call& call) {
  const auto span = [&](const CallAxis& axis, std::size_t corner) {
    const auto length = static_cast<double>(axis.input);
    const auto output = call.by_scale ? scaled_length(axis.input, axis.scale) : axis.output;
    if (output < 1) call.refuse("leaves nothing of an axis of length ", axis.input);
    const std::vector<double>& box = call.resize.box;
    if (box.empty()) return Span{axis.axis, axis.input, output, 0, length};
    const Span part{axis.axis, axis.input, output, box[corner], box[corner + 2]};
    if (part.start < 0 || static_cast<float>(part.end) > static_cast<float>(length)) {
      call.refuse("needs a box inside the image, and ", part.start, " to ", part.end,
                  " is not a part of 0 to ", length);
    }
    if (!(part.float_extent() >= 0)) call.refuse("needs a box that ends after it starts");
    return part;
  };
  const Plane plane = call.plane();
  return {span(plane.width, 0), span(plane.height, 1)};
}

/// Turns the input into its image mode: 1, L, LA, RGB, RGBA, I;16, I or F.
void add_fromarray(Recipe& recipe, const Call& call) {
  using enum DType;
  call.require_dtype({boolean, int8, uint8, int16, uint16, int32, float32, float64});
  const DType dtype = call.input.dtype;
  if (call.channels() > (dtype == uint8 ? 4 : 1)) {
    call.refuse("has no image mode for ", call.channels(), " channels of ", dtype,
                "; it takes up to 4 of uint8 and 1 of other types");
  }
  if (dtype == int8) add_cast(recipe, {.dtype = uint8, .overflow = Overflow::wrap});
  if (dtype == int8 || dtype == int16) add_cast(recipe, {int32});
  if (dtype == float64) add_cast(recipe, {float32});
}

void add_crop(Recipe& recipe, const Span& span) {
  if (span.is_unchanged()) return;
  const auto first = static_cast<std::int64_t>(span.float_start());
  recipe.add(Gather{span.axis, window(first, span.output, span.input)});
}

void add_nearest_pass(Recipe& recipe, const Span& span) {
  if (span.is_unchanged()) return;
  const double step = span.float_step();
  // Only I;16 computes each position afresh. The others add up their steps, and the errors too.
  const bool accumulates = recipe.output.dtype != DType::uint16;
  Gather gather{span.axis};
  double running = span.first_centre();
  for (std::int64_t i = 0; i < span.output; ++i, running += step) {
    const double position = accumulates ? running : step * (i + 0.5) + span.float_start();
    gather.indices.push_back(position < span.input ? static_cast<std::int32_t>(position)
                                                   : Gather::outside);
  }
  recipe.add(std::move(gather));
}

void add_pass(Recipe& recipe, const Span& span, const Kernel& kernel) {
  if (span.is_unchanged()) return;
  const bool is_bytes = recipe.output.dtype == DType::uint8;
  auto taps = is_bytes && kernel.quick_taps != nullptr ? kernel.quick_taps(span) : std::nullopt;
  if (!taps) taps = kernel.taps(span, kernel.support);
  if (is_bytes) taps = quantized(std::move(*taps), weight_bits, Rounding::half_away);
  recipe.add(Filter{span.axis, std::move(*taps), arithmetic_for(recipe.output.dtype)});
}

void add_passes(Recipe& recipe, const Box& box, const Kernel& kernel, bool version_12) {
  const auto& [x, y] = box;
  const bool height_first = takes_height_first(x, y, version_12);
  for (const Span& span : height_first ? Box{y, x} : box) {
    // A whole-pixel box of the output's size is cut out unfiltered. Pillow 12 takes the height
    // first by resizing twice, so there each axis is judged alone.
    const bool crops = version_12 && height_first ? span.is_crop() : x.is_crop() && y.is_crop();
    if (crops) {
      add_crop(recipe, span);
    } else {
      add_pass(recipe, span, kernel);
    }
  }
}

/// Image.reduce, by the whole factors that leave at least `gap` to the filter. Moves the box along.
void add_reduction(Recipe& recipe, const Call& call, Box& box, const Kernel& kernel, double gap) {
  const auto factor_of = [&](const Span& span) {
    return std::max<std::int64_t>(static_cast<std::int64_t>(span.step() / gap), 1);
  };
  if (factor_of(box[0]) == 1 && factor_of(box[1]) == 1) return;
  const DType dtype = recipe.output.dtype;
  if (dtype == DType::uint16) call.refuse("cannot reduce uint16; leave out reducing_gap");

  const auto reduce = [&](Span& span) {
    const std::int64_t factor = factor_of(span);
    const double margin = (kernel.support - 0.5) * span.step();
    const auto first = std::max<std::int64_t>(static_cast<std::int64_t>(span.start - margin), 0);
    const auto end = std::min(static_cast<std::int64_t>(std::ceil(span.end + margin)), span.input);
    if (end <= first) call.refuse("cannot reduce an empty box");
    span.input = (end - first + factor - 1) / factor;
    span.start = (span.start - first) / factor;
    span.end = (span.end - first) / factor;
    return block_taps(first, end, factor, span.input);
  };
  const Taps columns = reduce(box[0]);
  const Taps rows = reduce(box[1]);
  if (dtype != DType::uint8) {
    recipe.add(Joint{.axes = {{box[1].axis, rows}, {box[0].axis, columns}},
                     .arithmetic = {Precision::float64, Sum::plain, {dtype, Rounding::half_away}},
                     .mean = Joint::Mean::reciprocal});
    return;
  }
  add_block_means(
      recipe, call.plane(), rows, columns,
      {Precision::float64, Sum::plain, {dtype, Rounding::floor}}, [](std::int64_t samples) {
        const double share = std::trunc(0x1p24F / static_cast<float>(samples)) * 0x1p-24;
        return BlockScale{.weight = share, .offset = std::floor(samples / 2.0) * share};
      });
}

void add_filtering(Recipe& recipe, const Call& call, Box box, std::optional<double> gap) {
  const Kernel& kernel = kernel_of<std::int64_t, Taps>(call.profile().mode());
  const bool version_12 = call.profile().value("version") == "12";
  const bool has_alpha = call.may_have_alpha();
  if (has_alpha) recipe.add(Alpha{call.axis_of('C'), Alpha::Action::multiply_bytes});
  // Pillow 12 forgets the gap on its way through premultiplied alpha.
  if (gap && !(has_alpha && version_12)) add_reduction(recipe, call, box, kernel, *gap);
  add_passes(recipe, box, kernel, version_12);
  if (has_alpha) recipe.add(Alpha{call.axis_of('C'), Alpha::Action::divide_bytes});
}

Recipe recipe_of(const Call& call) {
  const Profile& profile = call.profile();
  if (profile.mode().starts_with("mks") && profile.value("version") == "12") {
    call.refuse("has ", profile.mode(), " only from version 13");
  }
  std::optional<double> gap;
  if (!profile.value("reducing_gap").empty()) gap = profile.number("reducing_gap");
  if (gap && *gap < 1) call.refuse("needs a reducing_gap of at least 1");

  const Box box = box_of(call);
  Recipe recipe(call.input);
  add_fromarray(recipe, call);
  for (const Span& span : box) {
    recipe.maps[span.axis] = AxisMap::half_pixel(span.step());
    recipe.maps[span.axis].start += span.start;
  }
  if (std::ranges::all_of(box, &Span::is_unchanged)) return recipe;
  if (profile.mode() == "nearest" || call.input.dtype == DType::boolean) {
    for (const Span& span : box) add_nearest_pass(recipe, span);
  } else {
    add_filtering(recipe, call, box, gap);
  }
  return recipe;
}

std::string code_of(const Call& call) {
  const auto [x, y] = box_of(call);
  const std::string& gap = call.profile().value("reducing_gap");
  return concat("y = np.asarray(Image.fromarray(x).resize((", x.output, ", ", y.output,
                "), Image.Resampling.", upper_case(call.profile().mode()),
                call.resize.box.empty() ? "" : concat(", box=(", join(call.resize.box, ", "), ")"),
                gap.empty() ? "" : ", reducing_gap=" + gap, "))");
}

Luma luma_of(DType dtype) {
  if (dtype != DType::uint8) return plain_luma(dtype);
  return {{19595, 38470, 7471}, fixed_point(16, dtype)};
}

Conventions conventions_of(const Profile& /*profile*/) {
  return {.luma = luma_of, .takes_only_lengths = true, .reader = "pillow", .layouts = {"HWC"}};
}

}  // namespace
}  // namespace pillow

const Framework& pillow_framework() {
  static const Framework framework{
      .name = "pillow",
      .title = "Pillow 13.0",
      .default_mode = "bicubic",
      .modes = {{"nearest", Family::nearest},
                {"box", Family::area},
                {"bilinear", Family::linear},
                {"hamming"},
                {"bicubic", Family::cubic},
                {"lanczos", Family::lanczos},
                {"mks2013"},
                {"mks2021"}},
      .keys = {{"version", Key::Kind::choice, "13", {"12", "13"}},
               {"reducing_gap", Key::Kind::number, "", {"2", "3", "1", "1.5"}}},
      .recipe = pillow::recipe_of,
      .code = pillow::code_of,
      .conventions = pillow::conventions_of,
      .readers = pillow_readers,
      .takes_box = true,
  };
  return framework;
}

}  // namespace halfpixel
