#include "recipe/stack.hpp"

namespace halfpixel {
namespace {

MutableView entry_of(const MutableView& output, std::int64_t index) {
  return {static_cast<std::byte*>(output.data) + (index * output.strides[0]),
          output.dtype,
          {output.shape.begin() + 1, output.shape.end()},
          {output.strides.begin() + 1, output.strides.end()}};
}

void clear(const MutableView& view) {
  const std::int64_t zero = 0;
  copy({&zero, view.dtype, view.shape, Shape(view.shape.size(), 0)}, view);
}

}  // namespace

View source_of(const Stack::Piece& piece, const View& input, const View& canvas) {
  View source = piece.start.empty() ? input : canvas;
  for (std::size_t axis = 0; axis < piece.start.size(); ++axis) {
    source.data =
        static_cast<const std::byte*>(source.data) + (piece.start[axis] * source.strides[axis]);
  }
  source.shape = piece.recipe->input.shape;
  return source;
}

MutableView prepare_place(const Stack& stack, std::int64_t index, const MutableView& output) {
  MutableView place = entry_of(output, index);
  const Shape& filled = stack.pieces[index].recipe->output.shape;
  if (filled != place.shape) clear(place);
  place.shape = filled;
  return place;
}

void clear_unused(const Stack& stack, const MutableView& output) {
  for (std::int64_t index = std::ssize(stack.pieces); index < output.shape[0]; ++index) {
    clear(entry_of(output, index));
  }
}

}  // namespace halfpixel
