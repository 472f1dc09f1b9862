#include "io/exif.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

/// EXIF and multi-picture blocks are laid out as TIFF files. This finds the type of a tag in the
/// first directory.
std::optional<Cursor> find_tag(std::string_view block, unsigned tag) {
  Cursor at(block, block.starts_with("MM") ? std::endian::big : std::endian::little);
  at.seek(at.seek(4).number(4));
  for (unsigned entries = at.number(2); entries > 0; --entries, at.take(10)) {
    if (at.number(2) == tag) return at;
  }
  return std::nullopt;
}

std::optional<unsigned> orientation_in_exif(std::string_view exif) {
  constexpr unsigned orientation_tag = 0x112;
  constexpr unsigned long_type = 4;
  while (exif.starts_with("Exif") && exif.size() >= 6) exif.remove_prefix(6);
  if (exif.empty()) return std::nullopt;
  try {
    auto entry = find_tag(exif, orientation_tag);
    if (!entry) return std::nullopt;
    const unsigned type = entry->number(2);
    entry->take(4);
    return entry->number(type == long_type ? 4 : 2);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// It is an attribute or an element.
unsigned orientation_in_xmp(std::string_view xmp) {
  for (const std::string_view start : {"tiff:Orientation=\"", "<tiff:Orientation>"}) {
    const std::size_t at = xmp.find(start);
    if (at != std::string_view::npos && at + start.size() < xmp.size()) {
      return xmp[at + start.size()] - '0';
    }
  }
  return 1;
}

/// Works in narrow bands, so that the rows that a transposition reads across stay in the cache.
void copy_pixels(const View& from, auto pixel_size, std::byte* to) {
  constexpr std::int64_t band = 64;
  const std::int64_t height = from.shape[0];
  const std::int64_t width = from.shape[1];
  const std::int64_t down = from.strides[0];
  const std::int64_t across = from.strides[1];
  const auto* const corner = static_cast<const std::byte*>(from.data);
  for (std::int64_t left = 0; left < width; left += band) {
    for (std::int64_t y = 0; y < height; ++y) {
      for (std::int64_t x = left; x < std::min(left + band, width); ++x) {
        std::memcpy(to + ((y * width + x) * pixel_size), corner + (y * down) + (x * across),
                    pixel_size);
      }
    }
  }
}

}  // namespace

Orientation Orientation::from_tag(unsigned value) {
  return {.transposes = value >= 5 && value <= 8,
          .mirrors_x = value == 2 || value == 3 || value == 6 || value == 7,
          .mirrors_y = value == 3 || value == 4 || value == 7 || value == 8};
}

Orientation exif_orientation(std::string_view exif, std::string_view xmp) {
  return Orientation::from_tag(orientation_in_exif(exif).value_or(orientation_in_xmp(xmp)));
}

Tensor upright(Tensor image, Orientation orientation) {
  if (!orientation.transposes && !orientation.mirrors_x && !orientation.mirrors_y) return image;
  View view = image.view();
  if (orientation.transposes) {
    std::swap(view.shape[0], view.shape[1]);
    std::swap(view.strides[0], view.strides[1]);
  }
  for (const int axis : {0, 1}) {
    if (!(axis == 0 ? orientation.mirrors_y : orientation.mirrors_x)) continue;
    view.data =
        static_cast<const std::byte*>(view.data) + (view.shape[axis] - 1) * view.strides[axis];
    view.strides[axis] = -view.strides[axis];
  }
  Tensor result(view.dtype, view.shape);
  const std::int64_t pixel_size = image.view().strides[1];
  if (pixel_size == 3) {
    copy_pixels(view, std::integral_constant<std::int64_t, 3>{}, result.data());
  } else {
    copy_pixels(view, pixel_size, result.data());
  }
  return result;
}

bool has_tiff_tag(std::string_view file, unsigned tag) { return find_tag(file, tag).has_value(); }

bool lists_several_views(std::string_view block) {
  constexpr unsigned entries_tag = 0xb002;
  constexpr unsigned multi_frame_class = 2;
  try {
    auto at = find_tag(block, entries_tag);
    if (!at) return false;
    at->take(2);
    const unsigned pictures = at->number(4) / 16;
    at->seek(at->number(4));
    for (unsigned k = 0; k < pictures; ++k, at->take(12)) {
      if ((at->number(4) >> 16U & 0xffU) == multi_frame_class) return pictures > 1;
    }
    return false;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halfpixel::io
