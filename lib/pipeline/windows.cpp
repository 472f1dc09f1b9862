#include "pipeline/windows.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace halfpixel {
namespace {

Size size_of(const Area& area, Size picture, std::int64_t square,
             std::optional<SizeRounding> rounding) {
  if (area.kind == Area::Kind::pixels) return {area.width, area.height};
  if (area.kind == Area::Kind::square) return {square, square};
  const auto share = [&](std::int64_t length) {
    return std::max<std::int64_t>(
        scaled_length(static_cast<double>(length), area.percentage / 100, rounding), 1);
  };
  return {share(picture.width), share(picture.height)};
}

/// Where a window of `size` starts when it is held against a side or the middle of the picture.
Corner anchored(Size size, Size picture, std::optional<Anchor> anchor, CropRounding rounding) {
  const auto start = [&](int place, std::int64_t excess) -> std::int64_t {
    if (place == 1) return crop_start(excess, rounding);
    return place == 0 ? 0 : excess;
  };
  const int place = static_cast<int>(anchor.value_or(Anchor::center));
  return {start(place % 3, picture.width - size.width),
          start(place / 3, picture.height - size.height)};
}

/// Lays a window, given in the coordinates of `window`, in its place.
void enclose(Window& window, Corner first, Size size) {
  for (const std::int64_t length : {size.width, size.height}) check_length("--pad", length);
  window = {{window.first.x + first.x, window.first.y + first.y}, size};
}

}  // namespace

std::int64_t crop_start(std::int64_t excess, CropRounding rounding) {
  if (rounding == CropRounding::floor) return excess >> 1;
  // torchvision pads an image that is too small, and then puts the odd pixel last.
  if (rounding == CropRounding::toward_zero || excess < 0) return excess / 2;
  return std::llrint(static_cast<double>(excess) / 2);
}

Window window_of(const step::Crop& crop, Size picture, CropRounding rounding) {
  const Size size = crop.rule ? (*crop.rule)(picture)
                              : size_of(crop.area, picture, std::min(picture.width, picture.height),
                                        crop.size_rounding);
  for (const std::int64_t length : {size.width, size.height}) check_length("--crop", length);
  if (crop.rule && !crop.anchor && !crop.rounding) {
    if (const auto corner = crop.rule->corner(picture)) return {*corner, size};
  }
  if (!crop.area.corner) {
    return {anchored(size, picture, crop.anchor, crop.rounding.value_or(rounding)), size};
  }
  const auto [x, y] = *crop.area.corner;
  if (x >= picture.width || y >= picture.height || x <= -size.width || y <= -size.height) {
    fail("--crop at ", x, ",", y, " misses the image, which is ", picture.width, "x",
         picture.height);
  }
  return {{x, y}, size};
}

Window window_of(const step::Pad& pad, Size picture, std::optional<Size> resized_from) {
  Window window{{}, picture};
  const auto centre_on = [&](Size size) {
    enclose(window, anchored(size, window.size, pad.anchor, CropRounding::toward_zero), size);
  };
  if (pad.area || pad.rule) {
    Area area = pad.rule ? Area((*pad.rule)(picture)) : *pad.area;
    if (pad.rule && !pad.anchor && resized_from) area.corner = pad.rule->corner(*resized_from);
    const Size size =
        size_of(area, picture, std::max(picture.width, picture.height), pad.size_rounding);
    const auto [x, y] = area.corner.value_or(Corner{});
    if (x < 0 || y < 0) fail("--pad: an offset cannot be negative");
    if (const std::int64_t shorter = std::min(picture.width, picture.height);
        std::max(size.width, size.height) < shorter) {
      fail("--pad ", size.width, "x", size.height,
           " is smaller than the image, whose shorter side is ", shorter,
           "; --crop cuts it, and --fit shrinks it");
    }
    if (size.width - x < picture.width || size.height - y < picture.height) {
      fail("--pad ", size.width, "x", size.height, " is smaller than the image, which is ",
           picture.width, "x", picture.height, area.corner ? ", and its offset" : "",
           "; --fit shrinks it first");
    }
    area.corner ? enclose(window, {-x, -y}, size) : centre_on(size);
  }
  if (const auto& sides = pad.border; !sides.empty()) {
    enclose(window, {-sides[0], -sides[1]},
            {window.size.width + sides[0] + sides[2], window.size.height + sides[1] + sides[3]});
  }
  if (const std::int64_t unit = pad.multiple.value_or(1); unit > 1) {
    const auto up = [&](std::int64_t length) { return (length + unit - 1) / unit * unit; };
    centre_on({up(window.size.width), up(window.size.height)});
  }
  return window;
}

}  // namespace halfpixel
