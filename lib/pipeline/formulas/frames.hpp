// Where crops and pads lie.
#pragma once

#include "pipeline/formulas/lengths.hpp"
#include "pipeline/formulas/model_rules.hpp"
#include "pipeline/steps.hpp"

namespace halfpixel::formula {

/// As `Window`. The offset is how far across and down it starts.
template <class Int>
struct Frame {
  Sides<Int> offset;
  Sides<Int> size;
};

/// Where `inner` starts in the middle of `outer`, which may be the shorter.
template <class Int>
Int centred_start(const Int& inner, const Int& outer, CropRounding rounding) {
  if (rounding == CropRounding::halves) return (outer / 2) - (inner / 2);
  const Int excess = outer - inner;
  Int half = excess / 2;
  if (rounding == CropRounding::toward_zero) return half;
  const Int rest = excess - (2 * half);
  if (rounding == CropRounding::floor) return half + lesser(rest, 0);
  if (rounding == CropRounding::ceil) return half + greater(rest, 0);
  // torchvision pads an image that is too small, and then puts the odd pixel last.
  return select(rest > 0, (half + 1) / 2 * 2, half);
}

template <class Int>
Sides<Int> size_of(const Area& area, const Sides<Int>& picture, const Int& square,
                   Rounding rounding) {
  if (area.kind == Area::Kind::pixels) return Sides<Int>::of(area);
  if (area.kind == Area::Kind::square) return {square, square};
  return picture.each([&](const Int& length) -> Int {
    return greater(formula::scaled_length(cast<double>(length), area.percentage / 100, rounding),
                   1);
  });
}

/// Where a frame of `size` starts when it is held against a side or the middle of the picture.
template <class Int>
Sides<Int> anchored(const Sides<Int>& size, const Sides<Int>& picture, std::optional<Anchor> anchor,
                    CropRounding rounding) {
  const auto start = [&](int place, const Int& inner, const Int& outer) -> Int {
    if (place == 1) return centred_start(inner, outer, rounding);
    return place == 0 ? Int(0) : outer - inner;
  };
  const int place = static_cast<int>(anchor.value_or(Anchor::center));
  return {start(place % 3, size.width, picture.width),
          start(place / 3, size.height, picture.height)};
}

/// Where a pad's canvas of `size` starts, seen from the picture.
template <class Int>
Sides<Int> canvas_start(const step::Pad& pad, const Sides<Int>& size, const Sides<Int>& picture) {
  // NOLINTNEXTLINE(readability-suspicious-call-argument): here the picture is the inner one.
  return anchored(picture, size, pad.anchor, pad.rounding.value_or(CropRounding::toward_zero))
      .each([](const Int& start) -> Int { return Int(0) - start; });
}

template <class Int>
Frame<Int> frame_of(const step::Crop& crop, const Sides<Int>& picture, CropRounding rounding) {
  const Sides<Int> size = checked_lengths(
      "--crop", crop.rule ? size_by(*crop.rule, picture)
                          : size_of(crop.area, picture, picture.shorter(), crop.size_rounding));
  if (crop.rule && !crop.anchor && !crop.rounding) {
    if (const auto corner = corner_by(*crop.rule, picture)) return {*corner, size};
  }
  if (!crop.area.corner) {
    return {anchored(size, picture, crop.anchor, crop.rounding.value_or(rounding)), size};
  }
  const auto [x, y] = *crop.area.corner;
  const auto meets = x < picture.width && y < picture.height && x > -size.width && y > -size.height;
  return {{required(Int(x), meets, "--crop at ", x, ",", y, " misses the image, which is ",
                    picture.width, "x", picture.height),
           y},
          size};
}

/// The canvas of a pad's area or rule.
template <class Int>
Frame<Int> canvas_of(const step::Pad& pad, const Sides<Int>& picture,
                     const std::optional<Sides<Int>>& resized_from) {
  const Sides<Int> size = pad.rule
                              ? size_by(*pad.rule, picture)
                              : size_of(*pad.area, picture, picture.longer(), pad.size_rounding);
  std::optional<Sides<Int>> corner;
  if (pad.rule && !pad.anchor && !pad.rounding && resized_from)
    corner = corner_by(*pad.rule, *resized_from);
  if (const auto given = pad.rule ? std::nullopt : pad.area->corner) {
    if (given->x < 0 || given->y < 0) fail("--pad: an offset cannot be negative");
    corner = Sides<Int>{given->x, given->y};
  }
  const Sides<Int> at = corner.value_or(Sides<Int>{0, 0});
  Sides<Int> offset = corner ? Sides<Int>{-at.width, -at.height} : canvas_start(pad, size, picture);
  offset.width = required(offset.width, size.longer() >= picture.shorter(), "--pad ", size.width,
                          "x", size.height, " is smaller than the image, whose shorter side is ",
                          picture.shorter(), "; --crop cuts it, and --fit shrinks it");
  offset.width = required(
      offset.width,
      size.width - at.width >= picture.width && size.height - at.height >= picture.height, "--pad ",
      size.width, "x", size.height, " is smaller than the image, which is ", picture.width, "x",
      picture.height, corner ? ", and its offset" : "", "; --fit shrinks it first");
  return {offset, size};
}

template <class Int>
Frame<Int> frame_of(const step::Pad& pad, const Sides<Int>& picture,
                    const std::optional<Sides<Int>>& resized_from) {
  Frame<Int> frame{{0, 0}, picture};
  // The outer frame is given in the coordinates of the one so far.
  const auto enclose = [&](const Frame<Int>& outer) {
    frame = {{frame.offset.width + outer.offset.width, frame.offset.height + outer.offset.height},
             checked_lengths("--pad", outer.size)};
  };
  if (pad.area || pad.rule) enclose(canvas_of(pad, picture, resized_from));
  if (const auto& sides = pad.border; !sides.empty()) {
    enclose({{-sides[0], -sides[1]},
             {frame.size.width + sides[0] + sides[2], frame.size.height + sides[1] + sides[3]}});
  }
  if (const std::int64_t unit = pad.multiple.value_or(1); unit > 1) {
    const Sides<Int> size = frame.size.each(
        [&](const Int& length) -> Int { return (length + unit - 1) / unit * unit; });
    enclose({canvas_start(pad, size, frame.size), size});
  }
  return frame;
}

}  // namespace halfpixel::formula
