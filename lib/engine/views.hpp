// The steps that need no work: they are other ways of seeing an array.
#pragma once

#include "recipe/steps.hpp"

namespace halfpixel {

/// A view or a slice, and the shape that it is applied to.
struct Seeing {
  Step step;
  Shape input;
};

/// `count` entries of an axis, from `first` on, forwards or backwards.
template <class Void>
BasicView<Void> sliced(BasicView<Void> view, int axis, std::int64_t first, std::int64_t count,
                       std::int64_t direction = 1) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  view.data = static_cast<Byte*>(view.data) + (first * view.strides[axis]);
  view.shape[axis] = count;
  view.strides[axis] *= direction;
  return view;
}

/// Whether a step is a crop or a flip that leaves long runs of samples side by side.
bool is_slice(const Step& step, const Shape& input);

/// Whether a view of a dense array is dense too.
bool keeps_order(const Step& step, const Shape& input);

/// Applies a view or a slice. A Reshape needs a dense array.
View seen_through(const Step& step, View input);

/// Turns the step's result into its input, unless no strides can do that.
bool see_as_input_of(const Seeing& seeing, MutableView& result);

/// `copy`, on several threads.
void copy_side_by_side(const View& from, const MutableView& to, int threads);

}  // namespace halfpixel
