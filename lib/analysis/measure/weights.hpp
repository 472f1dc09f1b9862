// What a whole recipe does along one axis, with its arithmetic set aside.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

/// Rising positions along one axis.
using Indices = std::vector<std::int32_t>;

Indices every_index(std::int64_t length);
/// At most `count` positions that cover `first` to `first + length`, both ends included.
Indices spread_indices(std::int64_t first, std::int64_t length, std::int64_t count);

/// A spline prefilter is followed until its weights fall to this.
inline constexpr double negligible_spline_weight = 3e-9;

/// Steps that treat each pixel on its own. Any other kind must be handled by name, so that a new
/// one stops the build.
template <class Kind>
concept Pointwise =
    std::same_as<Kind, Convert> || std::same_as<Kind, Alpha> || std::same_as<Kind, Blend> ||
    std::same_as<Kind, Normalize> || std::same_as<Kind, Keep> || std::same_as<Kind, Clip>;

/// Steps that change which axes there are.
template <class Kind>
concept Regrouping =
    std::same_as<Kind, Rearrange> || std::same_as<Kind, Reshape> ||
    std::same_as<Kind, WeighValid> || std::same_as<Kind, DivideValid> || std::same_as<Kind, Stack>;

/// Leaves out the channel axis that a recipe may first give grey, and the layout that it may end
/// with. Each axis of one group's steps then keeps its number throughout.
Recipe without_views(Recipe recipe);
/// The caller's array as such a recipe takes it.
View as_input(const Recipe& recipe, View given);

template <class Kind>
bool has_step(const Recipe& recipe) {
  return std::ranges::any_of(recipe.steps,
                             [](const Step& step) { return std::holds_alternative<Kind>(step); });
}

/// The sample that a spline prefilter reads at an index beyond the ends.
std::int64_t folded(SplinePrefilter::Boundary boundary, std::int64_t index, std::int64_t length);

/// The source samples and real weights of some outputs along one of the input's axes. Indices rise,
/// and `Gather::outside` stands for the fill value.
Taps axis_weights(const Recipe& recipe, int axis, const Indices& outputs);
/// The same for every output.
Taps axis_weights(const Recipe& recipe, int axis);

/// The weighted mean of the indices, or nothing for an output that is all fill.
std::optional<double> centroid(std::span<const Tap> taps);

/// The sum of the differences between two outputs' weights: 2 if they share no sample.
double weight_distance(std::span<const Tap> first, std::span<const Tap> second);

/// Up to this distance, weights are the same ones in fewer bits. Eight bits err by 0.004, and
/// the closest two filters in use differ by 0.03.
inline constexpr double same_weights = 0.01;

/// Applies weights along an axis of a dense array, giving float64. The fill counts as zero.
Tensor weighted(const View& input, int axis, const Taps& taps);

}  // namespace halfpixel::diagnosis
