// The plans that take masks along a route, and masks and scores back.
#include <numeric>

#include "core/limits.hpp"
#include "pipeline/options.hpp"
#include "plan/route_state.hpp"
#include "plan/value.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// A recipe for an array that has a route's axes among its own.
class MaskRecipe {
 public:
  MaskRecipe(const Route::State& route, const TensorType& mask, const Route::MaskOptions& options)
      : recipe_(mask), fill_(options.fill) {
    const std::string_view own = route.has_depth ? "DHW" : "HW";
    const std::size_t rank = mask.shape.size();
    if (rank < own.size() || rank > max_rank || element_count(mask.shape) == 0)
      fail("the mask needs the axes ", own, ", and its shape is ", mask.shape);
    for (const std::int64_t length : mask.shape) check_length("the mask", length);
    const std::string layout = options.layout.empty()
                                   ? std::string(rank - own.size(), 'N').append(own)
                                   : parse_layout(options.layout);
    if (layout.size() != rank || layout.find(own) == std::string::npos)
      fail("the layout ", layout, " does not suit a mask of shape ", mask.shape, " along ", own);
    for (std::size_t axis = 0; axis < own.size(); ++axis)
      axes_.push_back(axis_in(layout, route_letters[axis]));
    channel_axis_ = axis_in(layout, 'C');
    recipe_.layout = recipe_.output_layout = layout;
    check_fill();
  }

  [[nodiscard]] int spatial_axes() const { return static_cast<int>(axes_.size()); }
  [[nodiscard]] std::int64_t length(int axis) const { return recipe_.output.shape[axes_[axis]]; }

  void pick(int axis, std::vector<std::int32_t> picks) {
    if (picks == window(0, length(axis), length(axis))) return;
    recipe_.add(Gather{axes_[axis], std::move(picks), fill_, channel_axis_});
  }

  void sum(int axis, Taps taps) {
    const DType dtype = recipe_.output.dtype;
    const bool is_wide = size_of(dtype) == 8 || dtype == DType::int32;
    recipe_.add(Filter{axes_[axis],
                       std::move(taps),
                       {is_wide ? Precision::float64 : Precision::float32, Sum::fused, {dtype}}});
  }

  void swap_xy() {
    Rearrange view{std::vector<int>(recipe_.output.shape.size())};
    std::iota(view.order.begin(), view.order.end(), 0);
    std::swap(view.order[axes_[0]], view.order[axes_[1]]);
    recipe_.add(std::move(view));
  }

  Plan plan() && {
    check_limit("the mask", recipe_.output.dtype, recipe_.output.shape);
    return Plan(std::move(recipe_));
  }

 private:
  void check_fill() const {
    const auto& [dtype, shape] = recipe_.input;
    const std::int64_t channels = channel_axis_ == no_axis ? 1 : shape[channel_axis_];
    if (fill_.size() != 1 && std::ssize(fill_) != channels)
      fail("the mask's fill has ", fill_.size(), " values, for ", channels, " channels");
    check_fit("the mask's fill", fill_, dtype);
    for (const double value : fill_) {
      if (!is_float(dtype) && value != std::trunc(value))
        fail("the mask's fill: ", value, " does not fit ", dtype);
    }
  }

  Recipe recipe_;
  std::vector<double> fill_;
  std::vector<int> axes_;
  int channel_axis_ = no_axis;
};

/// Where the pixels along one of the input's axes lie in an array that covers the output.
struct WayBack {
  WayBack(const Route::State& route, int axis, std::int64_t cells, bool align_corners) {
    const int partner = route.partner(axis);
    const auto length = static_cast<double>(route.output_length(partner));
    Affine to_cells{static_cast<double>(cells) / length, 0};
    if (align_corners && length > 1) {
      to_cells.scale = static_cast<double>(cells - 1) / (length - 1);
      to_cells.offset = (1 - to_cells.scale) / 2;
    }
    const Affine forward = along(route.mapping.forward, partner);
    cell_of = {forward.scale * to_cells.scale, to_cells(forward.offset)};

    const Interval content = route.output[partner].content.through(to_cells).within(cells);
    first_cell = clamp_index(pixel_at(content.low), cells);
    last_cell = std::clamp(-pixel_at(-content.high) - 1, first_cell, cells - 1);
    const auto& [whole, kept] = route.input[axis];
    const Interval inside = kept.within(whole);
    pixels.begin = std::min(-pixel_at(0.5 - inside.low), whole);
    pixels.end = std::max(pixel_at(inside.high + 0.5), pixels.begin);
  }

  [[nodiscard]] double place_of(std::int64_t pixel) const {
    return cell_of(static_cast<double>(pixel) + 0.5);
  }

  Affine cell_of;
  /// The cells that show some of the picture, and the pixels whose centres are kept.
  std::int64_t first_cell = 0;
  std::int64_t last_cell = 0;
  Span pixels;
};

void pick_back(MaskRecipe& recipe, const Route::State& route, int axis, bool align_corners) {
  const WayBack way(route, axis, recipe.length(axis), align_corners);
  const std::vector<std::int32_t>& came_from = route.output[route.partner(axis)].picks;
  const bool is_full_size = recipe.length(axis) == std::ssize(came_from);
  std::vector<std::int32_t> picks(route.input[axis].length, Gather::outside);
  for (std::int64_t pixel = way.pixels.begin; pixel < way.pixels.end; ++pixel) {
    const std::int64_t under = pixel_at(way.place_of(pixel));
    // A nearest that rounds down has put the pixel beside the place that it maps to.
    for (const int shift : {0, 1, -1, 0}) {
      const std::int64_t cell = std::clamp(under + shift, way.first_cell, way.last_cell);
      picks[pixel] = static_cast<std::int32_t>(cell);
      if (!is_full_size || came_from[cell] == pixel) break;
    }
  }
  recipe.pick(axis, std::move(picks));
}

/// The sums run in the array's own direction, and a pick then flips and pads them.
void interpolate_back(MaskRecipe& recipe, const Route::State& route, int axis, bool align_corners) {
  const WayBack way(route, axis, recipe.length(axis), align_corners);
  std::vector<std::int32_t> picks(route.input[axis].length, Gather::outside);
  Taps taps;
  for (std::int64_t k = 0; k < way.pixels.size(); ++k) {
    const std::int64_t pixel =
        way.cell_of.scale < 0 ? way.pixels.end - 1 - k : way.pixels.begin + k;
    const double place = std::clamp(way.place_of(pixel) - 0.5, static_cast<double>(way.first_cell),
                                    static_cast<double>(way.last_cell));
    const std::int64_t before = pixel_at(place);
    const double share = place - static_cast<double>(before);
    const bool is_between = share > 1e-9;
    taps.add(before, is_between ? 1 - share : 1);
    if (is_between) taps.add(before + 1, share);
    taps.close_output();
    picks[pixel] = static_cast<std::int32_t>(k);
  }
  if (taps.outputs() > 0) recipe.sum(axis, std::move(taps));
  recipe.pick(axis, std::move(picks));
}

Plan plan_back(const Route::State& route, const TensorType& type, const Route::MaskOptions& options,
               decltype(pick_back) add_axis) {
  MaskRecipe recipe(route, type, options);
  if (route.mapping.forward.swaps_xy) recipe.swap_xy();
  for (int axis = 0; axis < recipe.spatial_axes(); ++axis)
    add_axis(recipe, route, axis, options.align_corners);
  return std::move(recipe).plan();
}

}  // namespace

Plan Route::mask_plan(const TensorType& mask, const MaskOptions& options) const {
  MaskRecipe recipe(*state_, mask, options);
  Shape found;
  Shape wanted;
  for (int axis = 0; axis < recipe.spatial_axes(); ++axis) {
    found.push_back(recipe.length(axis));
    wanted.push_back(state_->input[axis].length);
  }
  if (found != wanted)
    fail("the mask is ", join(found, "x"), ", and its picture is ", join(wanted, "x"));
  for (int axis = recipe.spatial_axes() - 1; axis >= 0; --axis)
    recipe.pick(axis, state_->output[state_->partner(axis)].picks);
  if (mapping().forward.swaps_xy) recipe.swap_xy();
  return std::move(recipe).plan();
}

Plan Route::mask_back_plan(const TensorType& mask, const MaskOptions& options) const {
  return plan_back(*state_, mask, options, pick_back);
}

Plan Route::scores_back_plan(const TensorType& scores, const MaskOptions& options) const {
  if (scores.dtype == DType::boolean) fail("bool holds labels, and no scores to interpolate");
  return plan_back(*state_, scores, options, interpolate_back);
}

Tensor Route::mask(const View& mask, double fill) const {
  return mask_plan({mask.dtype, mask.shape}, {{fill}}).run(mask);
}

Tensor Route::mask_back(const View& mask, double fill) const {
  return mask_back_plan({mask.dtype, mask.shape}, {{fill}}).run(mask);
}

Tensor Route::scores_back(const View& scores, double fill) const {
  return scores_back_plan({scores.dtype, scores.shape}, {{fill}}).run(scores);
}

}  // namespace halfpixel
