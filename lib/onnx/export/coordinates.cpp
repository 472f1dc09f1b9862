#include "onnx/export/coordinates.hpp"

namespace halfpixel::graph {

void Coordinates::Line::move(const Float& factor, const Float& shift) {
  offset = offset + (scale * shift);
  scale = scale * factor;
}

void Coordinates::swap_axes() {
  std::swap(x, y);
  is_swapped = !is_swapped;
}

void Coordinates::move(const Mapping& mapping) {
  const Mapping::Axes& back = mapping.inverse;
  x.move(back.x.scale, back.x.offset);
  y.move(back.y.scale, back.y.offset);
  if (back.swaps_xy) swap_axes();
}

Expr Coordinates::matrices(const formula::Sides<Int>& size) const {
  // Where all outputs sample one place, every coordinate goes to the output's middle.
  const auto inverted = [](const Line& line, const Float& length) {
    const Bool is_flat = line.scale == 0;
    const Float divisor = select(is_flat, 1, line.scale);
    return Line{select(is_flat, 0, 1 / divisor),
                select(is_flat, length / 2, -line.offset / divisor)};
  };
  std::vector<Expr> entries;
  const auto add_matrix = [&](const Line& across, const Line& down) {
    const Float zero = 0;
    entries.insert(
        entries.end(),
        {is_swapped ? zero : across.scale, is_swapped ? across.scale : zero, across.offset,
         is_swapped ? down.scale : zero, is_swapped ? zero : down.scale, down.offset});
  };
  add_matrix(inverted(x, size.width), inverted(y, size.height));
  add_matrix(is_swapped ? y : x, is_swapped ? x : y);
  return reshape(vector_of(entries), {2, 2, 3});
}

}  // namespace halfpixel::graph
