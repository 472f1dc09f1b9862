// MATLAB's imresize, from its documentation and published descriptions; MATLAB itself was not run.
#include <array>
#include <cmath>

#include "core/limits.hpp"
#include "profiles/call.hpp"
#include "profiles/frameworks.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// With both `output` and `scale` set by MATLAB's rules.
CallAxis completed(const Call& call, CallAxis axis) {
  const auto length = static_cast<double>(axis.input);
  if (call.by_scale) {
    check_tap_count(1 / axis.scale);  // A length is rounded up, so no factor is too small for it.
    axis.output = static_cast<std::int64_t>(std::ceil(length * axis.scale));
  } else {
    axis.scale = static_cast<double>(axis.output) / length;
  }
  return axis;
}

/// MATLAB counts from 1, which decides how ties round.
double position_from_one(const CallAxis& axis, std::int64_t output) {
  return (static_cast<double>(output + 1) / axis.scale) + (0.5 * (1 - (1 / axis.scale)));
}

double kernel(std::string_view mode, double x) {
  if (mode == "nearest") return x >= -0.5 && x < 0.5 ? 1 : 0;
  if (mode == "bilinear") return triangle(x);
  x = std::abs(x);
  const double square = x * x;
  const double cube = square * x;
  if (x <= 1) return (1.5 * cube) - (2.5 * square) + 1;
  return x <= 2 ? (-0.5 * cube) + (2.5 * square) - (4 * x) + 2 : 0;
}

Taps taps_of(std::string_view mode, const CallAxis& axis, bool widens, bool replicates) {
  const double narrowing = widens ? axis.scale : 1;
  const double width = (mode == "nearest" ? 1 : mode == "bilinear" ? 2 : 4) / narrowing;
  const auto count = static_cast<std::int64_t>(std::ceil(width)) + 2;
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const double centre = position_from_one(axis, i);
    const auto first = static_cast<std::int64_t>(std::floor(centre - (width / 2)));
    for (std::int64_t k = first; k < first + count; ++k) {
      const double weight = narrowing * kernel(mode, narrowing * (centre - static_cast<double>(k)));
      if (weight == 0) continue;
      taps.add(replicates ? clamp_index(k - 1, axis.input) : reflect_index(k - 1, axis.input),
               weight);
    }
    normalize<double>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

bool replicates(const Profile& profile) { return profile.value("padding") == "replicate"; }

Recipe matlab_recipe(const Call& call) {
  call.require_dtype({DType::boolean, DType::int8, DType::uint8, DType::int16, DType::uint16,
                      DType::int32, DType::float32, DType::float64});
  const Profile& profile = call.profile();
  const std::string_view mode = profile.mode();
  const bool antialiases =
      profile.value("antialiasing").empty() ? mode != "nearest" : profile.toggle("antialiasing");
  const Plane plane = call.plane();
  std::array axes{completed(call, plane.height), completed(call, plane.width)};
  // The axis that shrinks most goes first, and each pass rounds to the image's type.
  if (axes[1].scale < axes[0].scale) std::swap(axes[0], axes[1]);

  Recipe recipe(call.input);
  const bool thresholds = call.input.dtype == DType::boolean && (antialiases || mode != "nearest");
  if (thresholds) recipe.add(Convert{{DType::uint8}, 255});
  for (const CallAxis& axis : axes) {
    if (axis.scale == 1) continue;
    recipe.maps[axis.axis] = AxisMap::half_pixel(1 / axis.scale);
    const bool widens = antialiases && axis.scale < 1;
    Taps taps = taps_of(mode, axis, widens, replicates(profile));
    if (mode == "nearest" && !widens) {
      add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) { return taps[i][0].index; });
    } else {
      const Store store{recipe.output.dtype, Rounding::half_away};
      recipe.add(Filter{axis.axis, std::move(taps), {Precision::float64, Sum::plain, store}});
    }
  }
  // True above 128.
  if (thresholds) recipe.add(Convert{{DType::boolean}, 1.0 / 257});
  return recipe;
}

std::string matlab_code(const Call& call) {
  const Plane plane = call.plane();
  std::string geometry = concat("[", plane.height.output, " ", plane.width.output, "]");
  if (call.by_scale && plane.height.scale == plane.width.scale)
    geometry = to_text(plane.width.scale);
  std::string arguments = concat(geometry, ", '", call.profile().mode(), "'");
  if (plane.height.scale != plane.width.scale) {
    arguments = concat("'Scale', [", plane.height.scale, " ", plane.width.scale, "], 'Method', '",
                       call.profile().mode(), "'");
  }
  const std::string& antialiasing = call.profile().value("antialiasing");
  return concat(
      "y = imresize(x, ", arguments,
      antialiasing.empty() ? "" : ", 'Antialiasing', " + antialiasing, ");",
      replicates(call.profile()) ? "  % In an older release, which replicates edges" : "");
}

Luma matlab_luma(DType dtype) {
  return {{0.298936021293775, 0.587043074451121, 0.114020904255103},
          {Precision::float64, Sum::plain, {dtype, Rounding::half_away}}};
}

Conventions matlab_conventions(const Profile& /*profile*/) {
  return {.luma = matlab_luma, .layouts = {"HWC"}};
}

}  // namespace

const Framework& matlab_framework() {
  static const Framework framework{
      .name = "matlab",
      .title = "MATLAB",
      .default_mode = "bicubic",
      .modes = {{"nearest", Family::nearest, Evidence::documented},
                {"bilinear", Family::linear, Evidence::documented},
                {"bicubic", Family::cubic, Evidence::documented}},
      .keys = {{"antialiasing", Key::Kind::toggle, ""},
               {"padding", Key::Kind::choice, "symmetric", {"symmetric", "replicate"}}},
      .recipe = matlab_recipe,
      .code = matlab_code,
      .conventions = matlab_conventions,
  };
  return framework;
}

}  // namespace halfpixel
