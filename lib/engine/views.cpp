#include "engine/views.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

std::int64_t direction_of(const Gather& gather) {
  return gather.indices.front() <= gather.indices.back() ? 1 : -1;
}

}  // namespace

bool is_slice(const Step& step, const Shape& input) {
  const auto* const gather = std::get_if<Gather>(&step);
  if (gather == nullptr) return false;
  const std::vector<std::int32_t>& indices = gather->indices;
  const std::int64_t direction = direction_of(*gather);
  const auto jumps = [&](std::int32_t index, std::int32_t next) {
    return next - index != direction;
  };
  const std::int64_t run =
      split_at(input, gather->axis).inner * (direction > 0 ? std::ssize(indices) : 1);
  return run >= least_vertical_samples && std::min(indices.front(), indices.back()) >= 0 &&
         std::ranges::adjacent_find(indices, jumps) == indices.end();
}

bool keeps_order(const Step& step, const Shape& input) {
  const auto* const rearrange = std::get_if<Rearrange>(&step);
  if (rearrange == nullptr) return is_view(step);
  std::vector<int> order = rearrange->order;
  std::erase_if(order, [&](int axis) { return axis == no_axis || input[axis] == 1; });
  return std::ranges::is_sorted(order);
}

View seen_through(const Step& step, View input) {
  if (const auto* rearrange = std::get_if<Rearrange>(&step)) return rearranged(input, *rearrange);
  if (const auto* reshape = std::get_if<Reshape>(&step))
    return {input.data, input.dtype, reshape->shape};
  const auto& gather = std::get<Gather>(step);
  return sliced(std::move(input), gather.axis, gather.indices[0], std::ssize(gather.indices),
                direction_of(gather));
}

bool see_as_input_of(const Seeing& seeing, MutableView& result) {
  const auto* const rearrange = std::get_if<Rearrange>(&seeing.step);
  if (rearrange == nullptr && !(is_view(seeing.step) && result.is_dense())) return false;
  MutableView input(result.data, result.dtype, seeing.input);
  for (int axis = 0; rearrange != nullptr && axis < result.rank(); ++axis) {
    if (rearrange->order[axis] != no_axis)
      input.strides[rearrange->order[axis]] = result.strides[axis];
  }
  result = std::move(input);
  return true;
}

void copy_side_by_side(const View& from, const MutableView& to, int threads) {
  const auto long_enough = [&](std::int64_t length) { return length >= threads; };
  const auto axis =
      static_cast<int>(std::ranges::find_if(to.shape, long_enough) - to.shape.begin());
  if (threads == 1 || axis == to.rank()) return copy(from, to);
  run_in_parallel(threads, [&](Share share) {
    const Span part = share.of(to.shape[axis]);
    copy(sliced(from, axis, part.begin, part.size()), sliced(to, axis, part.begin, part.size()));
  });
}

}  // namespace halfpixel
