// SimpleITK's Resample, with the origin and the direction kept.
#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "profiles/call.hpp"
#include "profiles/frameworks.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// One axis of the two images.
struct ItkAxis {
  int axis = 0;
  std::int64_t input = 1;
  std::int64_t output = 1;
  double input_spacing = 1;
  double spacing = 1;
  double origin = 0;
  bool is_x = false;

  /// Where an output samples the input. Along x, ITK works out only the ends of a line.
  [[nodiscard]] double position(std::int64_t index) const {
    const auto through_world = [&](std::int64_t at) {
      return ((origin + (spacing * static_cast<double>(at))) - origin) * (1 / input_spacing);
    };
    if (!is_x) return through_world(index);
    return static_cast<double>(index) / static_cast<double>(output) * through_world(output);
  }

  [[nodiscard]] bool is_inside(std::int64_t index) const {
    return position(index) < static_cast<double>(input) - 0.5;
  }

  /// The last sample's for an output that is left blank.
  [[nodiscard]] double read_position(std::int64_t index) const {
    return is_inside(index) ? position(index) : static_cast<double>(input - 1);
  }

  /// Whether an output past `lowest` lies, but for rounding errors, on the border of a voxel.
  [[nodiscard]] bool has_tie_from(double lowest) const {
    constexpr double error = 1e-9;
    return std::ranges::any_of(std::views::iota(std::int64_t{0}, output), [&](auto index) {
      const double x = position(index);
      return x > lowest && x < static_cast<double>(input) &&
             std::abs(x - std::floor(x) - 0.5) < error;
    });
  }

  [[nodiscard]] bool moves() const {
    return output != input ||
           std::ranges::any_of(std::views::iota(std::int64_t{0}, output), [&](auto index) {
             return position(index) != static_cast<double>(index);
           });
  }
};

/// x first.
std::vector<ItkAxis> itk_axes(const Call& call) {
  std::vector<CallAxis> spatial = call.spatial();
  if (spatial.size() < 2) call.refuse("has no images of one axis, and the layout is ", call.layout);
  std::ranges::reverse(spatial);
  const std::vector<double> origin = call.profile().value("origin").empty()
                                         ? std::vector<double>(spatial.size())
                                         : call.profile().numbers("origin");
  if (origin.size() != spatial.size())
    call.refuse("needs ", spatial.size(), " numbers as the origin of ", call.layout);
  std::vector<ItkAxis> axes;
  for (const CallAxis& axis : spatial) {
    const double known = call.spacing.empty() ? 0 : call.spacing[axis.axis];
    const double from = known == 0 ? 1 : known;
    const auto length = static_cast<double>(axis.input);
    ItkAxis own{axis.axis, axis.input, axis.output, from, from, origin[axes.size()], axes.empty()};
    if (axis.spacing != 0) {
      own.spacing = axis.spacing;
    } else if (axis.changes()) {
      own.spacing =
          call.by_scale ? from / axis.scale : from * length / static_cast<double>(axis.output);
    }
    if (call.by_scale && !call.resize.rules.rounding)
      own.output = std::llrint(length * from / own.spacing);
    if (own.output == 0) call.refuse("rounds the length ", axis.input, " to an empty axis");
    axes.push_back(own);
  }
  return axes;
}

void add_itk_linear(Recipe& recipe, std::vector<ItkAxis> axes, const Store& store) {
  std::erase_if(axes, [](const ItkAxis& axis) { return !axis.moves(); });
  for (const ItkAxis& axis : axes) {
    Taps taps;
    for (std::int64_t i = 0; i < axis.output; ++i, taps.close_output()) {
      const double x = axis.read_position(i);
      const auto below = static_cast<std::int64_t>(x);
      const double distance = below + 1 < axis.input ? x - static_cast<double>(below) : 0;
      taps.add(below, 1 - distance);
      taps.add(distance > 0 ? below + 1 : below, distance);
    }
    const Store own = &axis == &axes.back() ? store : Store{DType::float64};
    recipe.add(Filter{axis.axis, std::move(taps), {Precision::float64, Sum::lerp, own}});
  }
}

Taps itk_spline_taps(const ItkAxis& axis) {
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i, taps.close_output()) {
    const double x = axis.read_position(i);
    if (axis.input == 2 && x > 1)
      throw NoRightAnswer("itk's bspline reads out of bounds past the end of an axis of length 2");
    // It finds the cell in float32.
    const double below = std::floor(static_cast<float>(x));
    const double t = x - below;
    const double last = 1.0 / 6 * t * t * t;
    const double first = (1.0 / 6) + (0.5 * t * (t - 1)) - last;
    const double third = t + first - (2 * last);
    auto index = static_cast<std::int64_t>(below) - 1;
    for (const double weight : {first, 1 - first - third - last, third, last})
      taps.add(mirror_index(index++, axis.input), weight);
  }
  return taps;
}

void add_itk_spline(Recipe& recipe, std::vector<ItkAxis> axes, const Store& store,
                    bool keeps_last_bits) {
  // Along an axis that stays, it changes last bits, which only truncation shows.
  if (!keeps_last_bits) std::erase_if(axes, [](const ItkAxis& axis) { return !axis.moves(); });
  for (const ItkAxis& axis : axes)
    recipe.add(
        SplinePrefilter{axis.axis, SplinePrefilter::Boundary::mirror_nearby, {std::sqrt(3.0) - 2}});
  std::ranges::reverse(axes);
  if (keeps_last_bits) {
    Joint joint{.arithmetic = {Precision::float64, Sum::plain, store},
                .multiplies_last_first = true};
    for (const ItkAxis& axis : axes) joint.axes.push_back({axis.axis, itk_spline_taps(axis)});
    return recipe.add(std::move(joint));
  }
  shrink_first(axes);
  for (const ItkAxis& axis : axes) {
    const Store own = &axis == &axes.back() ? store : Store{DType::float64};
    recipe.add(
        Filter{axis.axis, merged(itk_spline_taps(axis)), {Precision::float64, Sum::plain, own}});
  }
}

/// In an oblique image the errors of ITK's positions differ from voxel to voxel, which no table for
/// each axis can follow.
void refuse_if_errors_decide(const Call& call, const std::vector<ItkAxis>& axes) {
  const Profile& profile = call.profile();
  if (profile.value("tilt").empty() || profile.number("tilt") == 0) return;
  const auto refuse = [&](std::string_view decided, std::string_view remedy = "") {
    fail("in an oblique scan ITK's rounding errors decide ", decided, ", and are not reproduced; ",
         remedy, "itk:", profile.mode(), ",tilt=0 accepts another result there");
  };
  const bool picks = profile.mode() == "nearest";
  for (const ItkAxis& axis : axes) {
    if (picks && axis.has_tie_from(0)) refuse("the outputs that lie halfway between two voxels");
    if (axis.has_tie_from(static_cast<double>(axis.input - 1)))
      refuse("whether the last outputs are blank");
  }
  if (!picks && !is_float(call.input.dtype))
    refuse(concat("single levels of ", name_of(call.input.dtype)),
           "--cast float32 avoids that, and ");
}

Recipe itk_recipe(const Call& call) {
  using enum DType;
  call.require_dtype({int8, uint8, int16, uint16, int32, int64, float32, float64});
  if (call.fill().size() > 1) call.refuse("takes one --fill value as its default pixel");
  const std::vector<ItkAxis> axes = itk_axes(call);
  refuse_if_errors_decide(call, axes);
  const Store store{call.input.dtype, Rounding::toward_zero};
  Recipe recipe(call.input);
  if (call.profile().mode() == "linear") add_itk_linear(recipe, axes, store);
  if (call.profile().mode() == "bspline")
    add_itk_spline(recipe, axes, store, !is_float(store.dtype) || call.is_rounded_later);
  for (const ItkAxis& axis : std::views::reverse(axes)) {
    recipe.maps[axis.axis] = {axis.spacing / axis.input_spacing, 0};
    if (call.profile().mode() == "nearest" && axis.moves()) {
      add_nearest(recipe, axis.axis, axis.output,
                  [&](std::int64_t i) { return axis.read_position(i) + 0.5; });
    }
  }
  // Every sample passes through a double.
  if (store.dtype == int64 && !std::ranges::any_of(recipe.steps, [](const Step& step) {
        return !std::holds_alternative<Gather>(step);
      })) {
    add_cast(recipe, {float64});
    add_cast(recipe, store);
  }
  const double fill = is_float(store.dtype) ? call.fill()[0] : std::trunc(call.fill()[0]);
  for (const ItkAxis& axis : axes)
    add_blanks(recipe, axis.axis, fill, [&](std::int64_t i) { return !axis.is_inside(i); });
  return recipe;
}

std::string itk_code(const Call& call) {
  Shape size;
  std::vector<double> spacing;
  for (const ItkAxis& axis : itk_axes(call)) {
    size.push_back(axis.output);
    spacing.push_back(axis.spacing);
  }
  const std::string_view mode = call.profile().mode();
  const char* const name =
      mode == "linear" ? "Linear" : (mode == "bspline" ? "BSpline" : "NearestNeighbor");
  return concat("y = sitk.Resample(x, [", join(size, ", "), "], sitk.Transform(), sitk.sitk", name,
                ", x.GetOrigin(), [", join(spacing, ", "), "], x.GetDirection(), ", call.fill()[0],
                ")");
}

}  // namespace

const Framework& itk_framework() {
  static const Framework framework{
      .name = "itk",
      .title = "SimpleITK 2.6",
      .default_mode = "linear",
      .modes = {{"nearest", Family::nearest},
                {"linear", Family::linear},
                {"bspline", Family::cubic}},
      .keys = {{"origin", Key::Kind::numbers, ""}, {"tilt", Key::Kind::number, "", {"0"}}},
      .recipe = itk_recipe,
      .code = itk_code,
      .conventions =
          [](const Profile&) { return Conventions{.is_for_scans = true, .has_splines = true}; },
      .caveat =
          "It keeps the first voxel's centre, truncates integers, and leaves what lies past the "
          "end blank.",
  };
  return framework;
}

}  // namespace halfpixel
