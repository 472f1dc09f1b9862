// nnU-Net's default resampling: scikit-image's resize of each channel, or of each slice where one
// axis is much coarser than the others.
#include <algorithm>
#include <cmath>

#include "profiles/frameworks.hpp"
#include "profiles/scipy_zoom.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

struct NnunetGrid {
  std::vector<ZoomAxis> axes;
  std::vector<double> from;
  std::vector<double> to;
};

NnunetGrid nnunet_grid(const Call& call) {
  const std::vector<CallAxis> spatial = call.spatial();
  if (spatial.size() != 3) call.refuse("resamples volumes, and the layout is ", call.layout);
  NnunetGrid grid;
  for (const CallAxis& axis : spatial) {
    const double from = call.spacing.empty() ? 0 : call.spacing[axis.axis];
    if (from == 0) call.refuse("needs the input's voxel size; give it with --from-spacing X,Y,Z");
    const auto length = static_cast<double>(axis.input);
    const bool is_by_spacing = axis.spacing != 0 && call.by_scale;
    const std::int64_t output =
        is_by_spacing ? std::llrint(from / axis.spacing * length) : axis.output;
    if (output == 0) call.refuse("rounds the length ", axis.input, " to an empty axis");
    grid.axes.push_back({axis.axis, axis.input, output});
    grid.from.push_back(from);
    const double implied =
        output == axis.input ? from : from * length / static_cast<double>(output);
    grid.to.push_back(axis.spacing != 0 ? axis.spacing : implied);
  }
  return grid;
}

/// The place among the grid's axes of the one that is treated apart.
std::optional<std::ptrdiff_t> coarse_axis(const NnunetGrid& grid, const Profile& profile) {
  constexpr double anisotropy = 3;
  const bool is_forced = !profile.value("force_separate_z").empty();
  if (is_forced && !profile.toggle("force_separate_z")) return std::nullopt;
  for (const std::vector<double>* spacing : {&grid.from, &grid.to}) {
    const auto [finest, coarsest] = std::ranges::minmax(*spacing);
    if (!is_forced && !(coarsest / finest > anisotropy)) continue;
    if (std::ranges::count(*spacing, coarsest) > 1) return std::nullopt;
    return std::ranges::find(*spacing, coarsest) - spacing->begin();
  }
  return std::nullopt;
}

int nnunet_order(const Call& call) {
  const bool is_image = call.profile().mode() == "image";
  if (call.profile().value("order").empty()) return is_image ? 3 : 1;
  const auto order = static_cast<int>(call.profile().number("order"));
  if (!is_image && order > 1) fail("nnunet:labels is reproduced at order 0 and 1, not ", order);
  return order;
}

bool changes_lengths(const Zoom& zoom) {
  return std::ranges::any_of(zoom.axes,
                             [](const ZoomAxis& axis) { return axis.input != axis.output; });
}

/// Each label's mask is interpolated, and the highest wins. That is one vote among the corners.
void add_label_vote(Recipe& recipe, const Zoom& zoom, std::optional<double> missing) {
  Pool pool{.rule = Pool::Rule::commonest, .missing = missing};
  Zoom nearest = zoom;
  nearest.order = 0;
  for (const ZoomAxis& axis : zoom.axes) {
    if (axis.input == axis.output) continue;
    pool.axes.push_back({axis.axis, spline_taps(zoom, axis)});
    pool.axes.back().taps.drop_zeros();
    const Taps centres = spline_taps(nearest, axis);
    pool.centres.emplace_back();
    for (const Tap& tap : centres.all()) pool.centres.back().push_back(tap.index);
    recipe.maps[axis.axis] = map_of(zoom, axis);
  }
  recipe.add(std::move(pool));
}

/// Each image that scikit-image is given is clipped to its own range.
void add_clipped_zoom(Recipe& recipe, const Zoom& zoom) {
  const Shape shape = recipe.output.shape;
  Clip clip;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1 && std::ranges::count(zoom.axes, axis, &ZoomAxis::axis) == 0)
      clip.apart.push_back(axis);
  }
  // A flat region of integers can be a last bit short of its level, which the clip may restore.
  const bool shows = zoom.keeps_last_bits || !is_float(recipe.output.dtype);
  const bool clips = zoom.order > 1 || (zoom.order == 1 && shows);
  if (clips) recipe.add(Keep{});
  add_zoom(recipe, zoom);
  if (clips) recipe.add(std::move(clip));
}

Recipe nnunet_recipe(const Call& call) {
  using enum DType;
  const NnunetGrid grid = nnunet_grid(call);
  const bool is_image = call.profile().mode() == "image";
  if (is_image) call.require_dtype({int8, uint8, int16, uint16, int32, int64, float32, float64});
  Zoom zoom{grid.axes, nnunet_order(call), "nearest", true};
  zoom.rounding = Rounding::toward_zero;
  zoom.keeps_last_bits = call.is_rounded_later;
  Zoom across{{}, 0, "nearest", true};
  if (const auto place = coarse_axis(grid, call.profile())) {
    across.axes = {zoom.axes[*place]};
    zoom.axes.erase(zoom.axes.begin() + *place);
  }
  Recipe recipe(call.input);
  // Slices are picked whole, so those that are dropped need not be resized.
  const bool drops_slices = !across.axes.empty() && across.axes[0].output < across.axes[0].input;
  if (drops_slices) add_zoom(recipe, across);
  if (changes_lengths(zoom))
    is_image || zoom.order == 0 ? add_clipped_zoom(recipe, zoom)
                                : add_label_vote(recipe, zoom, call.missing);
  if (!drops_slices) add_zoom(recipe, across);
  return recipe;
}

std::string nnunet_code(const Call& call) {
  const NnunetGrid grid = nnunet_grid(call);
  Shape shape;
  for (const ZoomAxis& axis : grid.axes) shape.push_back(axis.output);
  const std::string& forced = call.profile().value("force_separate_z");
  return concat("y = resample_data_or_seg_to_shape(x, [", join(shape, ", "), "], [",
                join(grid.from, ", "), "], [", join(grid.to, ", "),
                "], is_seg=", call.profile().mode() == "image" ? "False" : "True",
                ", order=", nnunet_order(call), ", force_separate_z=",
                forced.empty() ? "None" : (forced == "true" ? "True" : "False"), ")");
}

}  // namespace

const Framework& nnunet_framework() {
  static const Framework framework{
      .name = "nnunet",
      .title = "nnU-Net 2.8",
      .default_mode = "image",
      .modes = {{"image", Family::cubic}, {"labels", Family::nearest}},
      .keys = {{"order", Key::Kind::choice, "", {"0", "1", "3"}},
               {"force_separate_z", Key::Kind::toggle, ""}},
      .recipe = nnunet_recipe,
      .code = nnunet_code,
      .conventions = [](const Profile&) { return Conventions{.has_splines = true}; },
  };
  return framework;
}

}  // namespace halfpixel
