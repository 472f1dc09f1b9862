// The steps that only move samples: flips, turns, crops and pads.
#include <numeric>

#include "onnx/arithmetic/steps.hpp"
#include "onnx/export/picture.hpp"
#include "pipeline/formulas/frames.hpp"
#include "recipe/filters.hpp"

namespace halfpixel::graph {
namespace {

void reverse_axis(Picture& picture, char letter) {
  const Int length = letter == 'W' ? picture.size.width : picture.size.height;
  picture.pixels =
      gather(picture.pixels, picture.imagined.axis_of(letter), (length - 1) - Int(range(length)));
  (letter == 'W' ? picture.coordinates.x : picture.coordinates.y).move(-1, length);
}

/// A Pad node copies whole rows, where a Gather would copy each pixel by itself.
Expr padded_by_node(const Value& value, const Expr& x, const formula::Frame<Int>& frame,
                    double fill) {
  std::vector<Expr> lengths = x.lengths();
  std::vector<Expr> margins(2 * lengths.size(), Int(0));
  const auto set = [&](int axis, const Int& offset, const Int& length) {
    margins[axis] = -offset;
    margins[axis + x.rank()] = length + offset - length_of(x, axis);
    lengths[axis] = length;
  };
  set(value.axis_of('H'), frame.offset.height, frame.size.height);
  set(value.axis_of('W'), frame.offset.width, frame.size.width);
  if (std::ranges::all_of(margins, [](const Expr& margin) { return margin.known() == 0; }))
    return x;
  Expr padded =
      operation("Pad", {x, vector_of(margins), scalar(x.dtype(), fill)}, {}, x.dtype(), lengths);
  if (!frame.size.width.known() || !frame.size.height.known()) return padded;
  // A runtime cannot tell that the shape is fixed, and would plan a model behind it for any shape.
  return operation("Reshape", {padded, vector_of(lengths)}, {}, x.dtype(), lengths);
}

/// The frame encloses `x`.
Expr padded_to(const Value& value, Expr x, const formula::Frame<Int>& frame, PadMode mode,
               const std::vector<double>& given_fill) {
  std::vector<double> fill;
  if (mode == PadMode::constant) {
    const Subject subject = value.subject();
    fill = subject.fill_of(fill_levels(value, subject, given_fill));
    check_fit("--fill", fill, value.dtype());
    const bool is_one_level = std::ranges::count(fill, fill[0]) == std::ssize(fill);
    if (is_one_level && (x.dtype() == DType::uint8 || x.dtype() == DType::float32))
      return padded_by_node(value, x, frame, fill[0]);
  }
  const auto pad = [&](int axis, const Int& offset, const Int& count) {
    const Int length = length_of(x, axis);
    const Int index = offset + Int(range(count));
    switch (mode) {
      case PadMode::clamp: return gather(x, axis, clamped(index, 0, length - 1));
      case PadMode::reflect: return gather(x, axis, reflect_index(index, length));
      case PadMode::mirror: return gather(x, axis, mirror_index(index, length));
      default:
        return gather_or_fill(x, axis, select(index >= 0 && index < length, index, Gather::outside),
                              fill, value.axis_of('C'));
    }
  };
  x = pad(value.axis_of('W'), frame.offset.width, frame.size.width);
  return pad(value.axis_of('H'), frame.offset.height, frame.size.height);
}

void move_to_frame(Picture& picture, const formula::Frame<Int>& frame) {
  picture.coordinates.x.move(1, frame.offset.width);
  picture.coordinates.y.move(1, frame.offset.height);
  picture.size = frame.size;
}

}  // namespace

void add_step(Picture& picture, const step::Mirror& mirror) {
  reverse_axis(picture, mirror.direction == Flip::horizontal ? 'W' : 'H');
}

void add_step(Picture& picture, const step::Turn& turn) {
  if (turn.quarters != 3) reverse_axis(picture, 'H');
  if (turn.quarters == 2) return reverse_axis(picture, 'W');
  std::vector<int> order(picture.pixels.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[picture.imagined.axis_of('W')], order[picture.imagined.axis_of('H')]);
  picture.pixels = transpose(picture.pixels, std::move(order));
  picture.coordinates.swap_axes();
  std::swap(picture.size.width, picture.size.height);
  if (turn.quarters == 3) reverse_axis(picture, 'H');
}

void add_step(Picture& picture, const step::Crop& crop, const Target& target) {
  const Conventions conventions =
      crop.like.empty() ? Conventions{} : Profile(crop.like).conventions();
  const auto frame = frame_of(crop, picture.size, conventions.crop_rounding);
  const auto within = [](const Int& offset, const Int& count, const Int& length) {
    const Int first = greater(offset, 0);
    return Window{first, lesser(offset + count, length) - first};
  };
  const Window rows = within(frame.offset.height, frame.size.height, picture.size.height);
  const Window columns = within(frame.offset.width, frame.size.width, picture.size.width);
  const Value& value = picture.imagined;
  const Expr part = picture.fresh_resize
                        ? resized(*picture.fresh_resize, {rows, columns}, target)
                        : slice(slice(picture.pixels, value.axis_of('H'), rows.first, rows.count),
                                value.axis_of('W'), columns.first, columns.count);
  const Lengths offset{frame.offset.width - columns.first, frame.offset.height - rows.first};
  picture.pixels = padded_to(value, part, {offset, frame.size}, PadMode::constant, crop.fill);
  move_to_frame(picture, frame);
}

void add_step(Picture& picture, const step::Pad& pad) {
  const auto frame = frame_of(pad, picture.size, picture.resized_from);
  picture.pixels = padded_to(picture.imagined, picture.pixels, frame,
                             pad.mode.value_or(PadMode::constant), pad.fill);
  move_to_frame(picture, frame);
  if (picture.content) {
    Lengths& corner = picture.content->first;
    corner = {corner.width - frame.offset.width, corner.height - frame.offset.height};
  }
  picture.is_padded = true;
}

}  // namespace halfpixel::graph
