#include "io/exif.hpp"

#include <algorithm>
#include <optional>

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

constexpr unsigned orientation_tag = 0x112;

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

std::string_view without_prefix(std::string_view exif) {
  while (exif.starts_with("Exif") && exif.size() >= 6) exif.remove_prefix(6);
  return exif;
}

std::optional<unsigned> orientation_in_exif(std::string_view exif) {
  constexpr unsigned long_type = 4;
  exif = without_prefix(exif);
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

}  // namespace

Orientation exif_orientation(std::string_view exif, std::string_view xmp) {
  const std::optional<unsigned> tag = orientation_in_exif(exif);
  return tag ? Orientation{*tag} : Orientation{orientation_in_xmp(xmp), true};
}

std::optional<Resolution> exif_resolution(std::string_view exif) {
  constexpr unsigned across_tag = 0x11a;
  constexpr unsigned down_tag = 0x11b;
  constexpr unsigned unit_tag = 0x128;
  exif = without_prefix(exif);
  if (exif.empty()) return std::nullopt;
  const auto value_of = [&](unsigned tag) {
    std::optional<Cursor> entry = find_tag(exif, tag);
    if (entry) entry->take(6);
    return entry;
  };
  const auto fraction = [&](unsigned tag) -> double {
    std::optional<Cursor> at = value_of(tag);
    if (!at) return 0;
    const double numerator = at->seek(at->number(4)).number(4);
    return numerator / std::max(at->number(4), 1U);
  };
  try {
    std::optional<Cursor> unit = value_of(unit_tag);
    return Resolution::in_tiff_unit(fraction(across_tag), fraction(down_tag),
                                    unit ? unit->number(2) : 2);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string exif_block(Orientation orientation) {
  constexpr unsigned short_type = 3;
  std::string block("II*\0\x08\0\0\0\1\0", 10);
  for (const unsigned field : {orientation_tag | short_type << 16U, 1U, orientation.tag, 0U}) {
    append_little_endian(block, field, 4);
  }
  return block;
}

View seen_upright(View view, Orientation orientation) {
  if (orientation.transposes()) {
    std::swap(view.shape[0], view.shape[1]);
    std::swap(view.strides[0], view.strides[1]);
  }
  for (const int axis : {0, 1}) {
    if (!(axis == 0 ? orientation.mirrors_y() : orientation.mirrors_x())) continue;
    view.data =
        static_cast<const std::byte*>(view.data) + (view.shape[axis] - 1) * view.strides[axis];
    view.strides[axis] = -view.strides[axis];
  }
  return view;
}

Tensor upright(Tensor image, Orientation orientation) {
  if (!orientation.turns()) return image;
  return Tensor(seen_upright(image.view(), orientation));
}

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
