// Pillow's Image.resize, on the image that Image.fromarray makes of the input.
#include <algorithm>
#include <array>
#include <cmath>

#include "profiles/blocks.hpp"
#include "profiles/frameworks.hpp"
#include "profiles/quick_lanczos.hpp"
#include "profiles/reader.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

constexpr int pillow_weight_bits = 22;

double square(double x) { return x * x; }

double hamming(double x) {
  if (x == 0) return 1;
  return std::abs(x) < 1 ? sinc(x) * (0.54F + 0.46F * std::cos(x * std::numbers::pi)) : 0;
}

double pillow_box(double x) { return x > -0.5 && x <= 0.5 ? 1 : 0; }

double pillow_lanczos(double x) { return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0; }

double bicubic(double x) {
  x = std::abs(x);
  if (x < 1) return cubic_near(x, -0.5);
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/// Costella's Magic Kernel Sharp, in its two editions.
double mks2013(double x) {
  x = std::abs(x);
  if (x < 0.5) return 17.0 / 16 - 7.0 / 4 * square(x);
  if (x < 1.5) return (1 - x) * (7.0 / 4 - x);
  return x < 2.5 ? -square(x - 2.5) / 8 : 0;
}

double mks2021(double x) {
  x = std::abs(x);
  if (x < 0.5) return 577.0 / 576 - 239.0 / 144 * square(x);
  if (x < 1.5) return 35.0 / 36 * (x - 1) * (x - 239.0 / 140);
  if (x < 2.5) return 1.0 / 6 * (x - 2) * (65.0 / 24 - x);
  if (x < 3.5) return 1.0 / 36 * (x - 3) * (x - 15.0 / 4);
  return x < 4.5 ? -1.0 / 288 * square(x - 4.5) : 0;
}

/// One axis of the box. Pillow's Python code holds its ends in double, and its C code in float.
struct Span {
  int axis;
  std::int64_t input;
  std::int64_t output;
  double start;
  double end;

  [[nodiscard]] double step() const { return (end - start) / static_cast<double>(output); }
  [[nodiscard]] float float_start() const { return static_cast<float>(start); }
  [[nodiscard]] float float_extent() const { return static_cast<float>(end) - float_start(); }
  [[nodiscard]] double float_step() const { return float_extent() / static_cast<double>(output); }

  [[nodiscard]] bool is_crop() const {
    return float_start() == std::trunc(float_start()) &&
           float_extent() == static_cast<float>(output);
  }
  [[nodiscard]] bool is_unchanged() const { return output == input && start == 0 && is_crop(); }
};

/// Width, then height.
using Box = std::array<Span, 2>;

Box box_of(const Call& call) {
  const auto span = [&](const CallAxis& axis, std::size_t corner) {
    const auto length = static_cast<double>(axis.input);
    // A factor gives the length as in ImageOps.scale.
    const auto output = call.by_scale ? std::llrint(axis.scale * length) : axis.output;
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
  double running = span.float_start() + step * 0.5;
  for (std::int64_t i = 0; i < span.output; ++i, running += step) {
    const double position = accumulates ? running : step * (i + 0.5) + span.float_start();
    gather.indices.push_back(position < span.input ? static_cast<std::int32_t>(position)
                                                   : Gather::outside);
  }
  recipe.add(std::move(gather));
}

template <class Weight>
Taps taps_by(Weight weight, const Span& span, double support) {
  const double step = span.float_step();
  const double widening = std::max(step, 1.0);
  const double radius = support * widening;
  const double narrowing = 1 / widening;
  Taps taps;
  for (std::int64_t i = 0; i < span.output; ++i) {
    const double centre = span.float_start() + (i + 0.5) * step;
    const auto first = std::max<std::int64_t>(std::floor(centre - radius + 0.5), 0);
    const auto end = std::min<std::int64_t>(std::floor(centre + radius + 0.5), span.input);
    for (std::int64_t k = first; k < end; ++k) {
      taps.add(k, weight((k - centre + 0.5) * narrowing));
    }
    normalize<double>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

template <double (*weight)(double)>
Taps pillow_taps(const Span& span, double support) {
  return taps_by([](double x) { return weight(x); }, span, support);
}

/// Good for bytes, unless a weight lies so near a tie that its small error could decide it.
std::optional<Taps> quick_lanczos_taps(const Span& span) {
  Taps taps = taps_by(QuickLanczos(1 / std::max(span.float_step(), 1.0)), span, 3);
  const auto is_in_doubt = [](const Tap& tap) {
    constexpr double one = 1 << pillow_weight_bits;
    // Normalising adds the errors of the other weights.
    constexpr double margin = 16 * QuickLanczos::largest_error * one;
    return std::abs((tap.weight * one) - std::rint(tap.weight * one)) > 0.5 - margin;
  };
  if (std::ranges::any_of(taps.all(), is_in_doubt)) return std::nullopt;
  return taps;
}

struct PillowFilter {
  std::string_view mode;
  double support;
  Taps (*taps)(const Span&, double support);
};

constexpr std::array<PillowFilter, 7> kernels{{
    {"box", 0.5, pillow_taps<pillow_box>},
    {"bilinear", 1, pillow_taps<triangle<double>>},
    {"hamming", 1, pillow_taps<hamming>},
    {"bicubic", 2, pillow_taps<bicubic>},
    {"lanczos", 3, pillow_taps<pillow_lanczos>},
    {"mks2013", 2.5, pillow_taps<mks2013>},
    {"mks2021", 4.5, pillow_taps<mks2021>},
}};

/// Each pass rounds to the pixel type.
void add_pass(Recipe& recipe, const Span& span, const PillowFilter& kernel) {
  if (span.is_unchanged()) return;
  const DType dtype = recipe.output.dtype;
  if (dtype == DType::uint8) {
    auto taps = kernel.mode == "lanczos" ? quick_lanczos_taps(span) : std::nullopt;
    if (!taps) taps = kernel.taps(span, kernel.support);
    recipe.add(Filter{span.axis,
                      quantized(std::move(*taps), pillow_weight_bits, Rounding::half_away),
                      fixed_point(pillow_weight_bits, dtype)});
  } else {
    recipe.add(Filter{span.axis,
                      kernel.taps(span, kernel.support),
                      {Precision::float64, Sum::plain, {dtype, Rounding::half_away}}});
  }
}

void add_passes(Recipe& recipe, const Box& box, const PillowFilter& kernel, bool version_12) {
  const auto& [x, y] = box;
  const std::int64_t rows_lost = y.input - y.output;
  const bool height_first = rows_lost > 0 && (version_12 ? y.input > 100 * x.input
                                                         : rows_lost > 2 * (x.input - x.output));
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
void add_reduction(Recipe& recipe, const Call& call, Box& box, const PillowFilter& kernel,
                   double gap) {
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
  const PillowFilter& kernel =
      *std::ranges::find(kernels, call.profile().mode(), &PillowFilter::mode);
  const bool version_12 = call.profile().value("version") == "12";
  const bool has_alpha = call.may_have_alpha();
  if (has_alpha) recipe.add(Alpha{call.axis_of('C'), Alpha::Action::multiply_bytes});
  // Pillow 12 forgets the gap on its way through premultiplied alpha.
  if (gap && !(has_alpha && version_12)) add_reduction(recipe, call, box, kernel, *gap);
  add_passes(recipe, box, kernel, version_12);
  if (has_alpha) recipe.add(Alpha{call.axis_of('C'), Alpha::Action::divide_bytes});
}

Recipe pillow_recipe(const Call& call) {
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

std::string pillow_code(const Call& call) {
  const auto [x, y] = box_of(call);
  const std::string& gap = call.profile().value("reducing_gap");
  return concat("y = np.asarray(Image.fromarray(x).resize((", x.output, ", ", y.output,
                "), Image.Resampling.", upper_case(call.profile().mode()),
                call.resize.box.empty() ? "" : concat(", box=(", join(call.resize.box, ", "), ")"),
                gap.empty() ? "" : ", reducing_gap=" + gap, "))");
}

Luma pillow_luma(DType dtype) {
  if (dtype != DType::uint8) return plain_luma(dtype);
  return {{19595, 38470, 7471}, fixed_point(16, dtype)};
}

Conventions pillow_conventions(const Profile& /*profile*/) {
  return {.luma = pillow_luma, .reader = "pillow", .layouts = {"HWC"}};
}

}  // namespace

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
      .recipe = pillow_recipe,
      .code = pillow_code,
      .conventions = pillow_conventions,
      .readers = pillow_readers,
      .takes_box = true,
  };
  return framework;
}

}  // namespace halfpixel
