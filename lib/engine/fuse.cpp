// Chooses the rows of a sweep, and the kind of stage.
#include <algorithm>

#include "core/overloaded.hpp"
#include "engine/bands.hpp"
#include "engine/shortcuts.hpp"
#include "engine/stage.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

using Steps = std::span<const Step>;

/// Shorter rows are taken several at a time where they can be.
constexpr std::int64_t short_row = 256;

/// The first axis along which a step moves samples; for a pointwise step, past the last.
int outermost_axis(const Step& step) {
  return std::visit(Overloaded{
                        [](const Gather& gather) { return gather.axis; },
                        [](const Filter& filter) { return filter.axis; },
                        [](const Joint& joint) {
                          int axis = max_rank;
                          for (const auto& part : joint.axes) axis = std::min(axis, part.axis);
                          return axis;
                        },
                        [](const auto&) { return max_rank; },
                    },
                    step);
}

std::int64_t largest_row(Steps steps, TensorType type, int first_axis) {
  const auto bytes = [&] { return Rows{type, first_axis}.samples() * size_of(type.dtype); };
  std::int64_t largest = bytes();
  for (const Step& step : steps) {
    type = type_after(step, type);
    largest = std::max(largest, bytes());
  }
  return largest;
}

}  // namespace

StagePtr fuse(Steps steps, const TensorType& input) {
  const int axis = outermost_axis(*std::ranges::min_element(steps, {}, outermost_axis));
  StagePtr banded = make_banded_stage(steps, input, axis);
  return banded ? std::move(banded) : fuse_whole_rows(steps, input);
}

StagePtr fuse_whole_rows(Steps steps, const TensorType& input) {
  if (const std::vector<Step> cheaper = with_shortcut(steps, input); !cheaper.empty()) {
    if (StagePtr stage = fuse_whole_rows(cheaper, input)) return stage;
  }
  const auto outermost = std::ranges::min_element(steps, {}, outermost_axis);
  const std::size_t position = outermost - steps.begin();
  const int axis = outermost_axis(*outermost);
  const int rank = static_cast<int>(input.shape.size());
  const auto fits = [&](int first_axis) {
    return largest_row(steps, input, first_axis) <= largest_fused_row;
  };

  const bool only_one = std::ranges::count(steps, axis, outermost_axis) == 1;
  const auto* const filter = std::get_if<Filter>(&*outermost);
  const bool must_be_vertical =
      std::holds_alternative<Joint>(*outermost) || (filter && filter->tail);
  // Only a ring skips the rows that no output reads, which outweighs its half-empty vectors.
  const bool narrows = filter && Rows{input, axis + 1}.samples() >= short_row;
  if (axis < rank && only_one &&
      (must_be_vertical || narrows ||
       Rows{type_after(steps.first(position + 1), input), axis + 1}.samples() >=
           least_vertical_samples)) {
    if (steps.size() > 1 && !fits(axis + 1)) return nullptr;
    if (!std::holds_alternative<Gather>(*outermost))
      return make_ring_stage(steps, position, input, axis + 1);
    return position == 0 ? make_picking_stage(steps, input, axis + 1) : nullptr;
  }

  int first_axis = std::min(axis, rank - 1);
  if (steps.size() > 1 && !fits(first_axis)) return nullptr;
  while (first_axis > 0 && largest_row(steps, input, first_axis) < short_row &&
         fits(first_axis - 1)) {
    --first_axis;
  }
  // Two steps along a wide axis are better as two vertical passes than as one line per thread.
  if (!only_one && axis < rank && Rows{input, axis + 1}.samples() >= least_vertical_samples)
    return nullptr;
  return make_picking_stage(steps, input, first_axis);
}

}  // namespace halfpixel
