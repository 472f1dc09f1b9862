// The step that resizes: natively or by a profile, and around what is missing.
#include <algorithm>
#include <tuple>

#include "pipeline/colors.hpp"
#include "plan/resolve.hpp"
#include "plan/value.hpp"
#include "profiles/native.hpp"
#include "recipe/nodata.hpp"

namespace halfpixel {
namespace {

/// About how many taps an axis needs. It counts on a filter widening, which not all do.
double expected_taps(const Call& call, const CallAxis& axis) {
  const Family family = call.like ? call.like->mode_entry().family : Family::nearest;
  const auto length = static_cast<double>(std::max(axis.input, axis.output));
  switch (family) {
    // Native filters are counted exactly, once their width is known.
    case Family::nearest: return static_cast<double>(axis.output);
    case Family::linear:
    case Family::area: return 2 * length;
    case Family::cubic: return 4 * length;
    default: return 8 * length;
  }
}

/// Tables take time and memory for each position, so what is too large is refused before them.
void check_size(const Call& call) {
  Shape shape;
  for (const CallAxis& axis : call.axes) shape.push_back(axis.output);
  if (shape != call.input.shape) check_limit("the resized array", call.input.dtype, shape);
  for (const CallAxis& axis : call.axes) {
    if (axis.changes()) check_tap_count(expected_taps(call, axis));
  }
}

/// Makes a list that was written for an array without channels pass over their axis.
void skip_channel_axis(Geometry& geometry, int rank) {
  const auto skip = [&](std::vector<int>& axes, bool is_list) {
    for (int& axis : axes) axis += axis < 0 ? rank - 1 : 0;
    if (!axes.empty() || !is_list) return;
    for (int axis = 0; axis + 1 < rank; ++axis) axes.push_back(axis);
  };
  if (auto* const listed = std::get_if<ListedLengths>(&geometry)) skip(listed->axes, true);
  if (auto* const listed = std::get_if<Factors>(&geometry))
    skip(listed->axes, listed->factors.size() > 1);
}

/// To a framework, a clip is a batch of its frames. Returns the clip's axis for each of the
/// batch's.
std::vector<int> make_batch_of_frames(Call& call) {
  std::ignore = call.plane();
  const std::string layout = call.layout.back() == 'C' ? "NHWC" : "NCHW";
  std::vector<int> axes;
  std::vector<CallAxis> lengths;
  std::vector<RoiAxis> roi;
  std::vector<double> spacing;
  for (const char letter : layout) {
    const int position = static_cast<int>(axes.size());
    const int axis = call.axis_of(letter == 'N' ? 'T' : letter);
    axes.push_back(axis);
    lengths.push_back(axis == no_axis ? CallAxis{} : call.axes[axis]);
    lengths.back().axis = position;
    if (!call.spacing.empty()) spacing.push_back(axis == no_axis ? 0 : call.spacing[axis]);
    const auto part = std::ranges::find(call.roi, axis, &RoiAxis::axis);
    if (part != call.roi.end()) roi.push_back({position, part->start, part->end});
  }
  call.input.shape.clear();
  for (const CallAxis& axis : lengths) call.input.shape.push_back(axis.input);
  call.layout = layout;
  call.axes = std::move(lengths);
  call.roi = std::move(roi);
  call.spacing = std::move(spacing);
  call.listed_axes.clear();
  return axes;
}

}  // namespace

void add_step(Value& value, const step::Resize& resize) {
  step::Resize asked = resize;
  if (value.gained_channels)
    skip_channel_axis(asked.geometry, static_cast<int>(value.shape().size()));
  Call call = resolve(asked, value.subject());
  check_size(call);
  // No framework leaves samples out, so there are no last bits to match.
  call.is_rounded_later = value.is_rounded_later && !call.missing;
  if (paint_in(resize.fill)) {
    // The colour may be meant for a later step, and not suit the channels here.
    const bool may_fill =
        resize.native.edge == Edge::constant || !resize.roi.empty() ||
        (call.like && (call.like->mode().empty() || call.like->framework().takes_fill));
    call.resize.fill = may_fill ? fill_levels(value, call, resize.fill) : std::vector<double>{};
  }
  if (const int y = call.axis_of('H'); y != no_axis && resize.resamples())
    value.resized_from = {call.axes[call.axis_of('W')].input, call.axes[y].input};
  Recipe& recipe = value.recipe;
  if (recipe.layout.empty()) recipe.layout = call.layout;

  const bool is_clip = call.like && call.axis_of('T') != no_axis;
  const std::vector<int> axes = is_clip ? make_batch_of_frames(call) : std::vector<int>{};
  Recipe part = call.like ? call.like->framework().recipe(call) : native_recipe(call);
  if (call.like) {
    part.profile = call.like->text();
    part.profile_steps = {{0, std::ssize(part.steps)}};
  }
  if (call.missing) {
    part = leaving_out(*call.missing, std::move(part));
    recipe.missing = marker_in(part.output.dtype, *call.missing);
  }
  recipe.append(std::move(part), axes);
}

}  // namespace halfpixel
