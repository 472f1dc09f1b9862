#include "report/scene_picture.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/element.hpp"
#include "files/names.hpp"

namespace halfpixel::report {
namespace {

/// Stands for NaN and infinity among the 16-bit codes.
constexpr std::uint16_t not_finite_code = 0xffff;

std::string deflated(std::vector<Bytef> bytes) {
  z_stream stream{};
  // The codes are noisy and have no repeats to find but runs, so this is the smallest and fastest.
  if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = bytes.data();
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

/// The finite values of a picture.
struct Extent {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  bool are_whole = true;

  void add(double value) {
    if (!std::isfinite(value)) return;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    are_whole = are_whole && value == std::floor(value);
  }

  void close() {
    if (lowest > highest) lowest = highest = 0;
  }
  [[nodiscard]] double span() const { return highest - lowest; }
};

/// Up to four channels are shown together.
std::int64_t unit_of(std::int64_t channels) { return channels <= 4 ? channels : 1; }

}  // namespace

Place place_of(const Shape& index, const Shape& shape, std::string_view layout) {
  Place place;
  std::int64_t channel = 0;
  std::int64_t channels = 1;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    switch (layout[axis]) {
      case 'W': place.x = index[axis]; break;
      case 'H': place.y = index[axis]; break;
      case 'C': std::tie(channel, channels) = std::pair(index[axis], shape[axis]); break;
      default: place.plane = (place.plane * shape[axis]) + index[axis];
    }
  }
  place.plane = (place.plane * channels) + channel;
  return place;
}

Cutout::Cutout(const compare::ModeValues::Picture& picture)
    : source_(picture.values, picture.layout),
      owner_(picture.owner),
      whole_{source_.count(), source_.height(), source_.width()},
      channels_(source_.channels()),
      planes_(source_.count()),
      rect_(source_.whole()) {}

Cutout Cutout::narrowed(const Place& focus, std::int64_t planes, std::int64_t height,
                        std::int64_t width) const {
  // As nearly centred on the focus as it can be.
  const auto start = [](std::int64_t at, std::int64_t length, std::int64_t first,
                        std::int64_t total) {
    return std::clamp(at - (length / 2), first, first + total - length);
  };
  const std::int64_t unit = unit_of(channels_);
  Cutout part = *this;
  part.planes_ = planes;
  part.first_plane_ =
      unit * start(focus.plane / unit, planes / unit, first_plane_ / unit, planes_ / unit);
  part.rect_ = {start(focus.y, height, rect_.top, rect_.height),
                start(focus.x, width, rect_.left, rect_.width), height, width};
  return part;
}

Cutout Cutout::around(const Place& focus, std::int64_t most_values) const {
  // A fair area matters more than further planes.
  constexpr std::int64_t useful_area = 256 * 256;
  const std::int64_t unit = unit_of(channels_);
  const std::int64_t units = std::clamp<std::int64_t>(
      most_values / unit / std::min(rect_.width * rect_.height, useful_area), 1, planes_ / unit);
  const std::int64_t area = std::max<std::int64_t>(most_values / (units * unit), 1);
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(area)));
  const std::int64_t height = std::min(rect_.height, std::max(side, area / rect_.width));
  return narrowed(focus, units * unit, height, std::min(rect_.width, area / height));
}

Cutout Cutout::patch_at(const Place& focus) const {
  constexpr std::int64_t side = 15;
  return narrowed(focus, unit_of(channels_), std::min(rect_.height, side),
                  std::min(rect_.width, side));
}

Cutout Cutout::detached() const {
  if (!owner_) return *this;
  auto copied = std::make_shared<Tensor>(dtype(), Shape{planes_, rect_.height, rect_.width});
  for (std::int64_t k = 0; k < planes_; ++k) {
    const View plane = source_.plane(first_plane_ + k - origin_.plane);
    copy(sliced(sliced(plane, 0, rect_.top - origin_.y, rect_.height), 1, rect_.left - origin_.x,
                rect_.width),
         {copied->data() + (k * copied->byte_size() / planes_),
          dtype(),
          {rect_.height, rect_.width}});
  }
  Cutout part = *this;
  part.source_ = Planes(copied->view(), "CHW");
  part.owner_ = copied;
  part.origin_ = {first_plane_, rect_.top, rect_.left};
  return part;
}

bool Cutout::holds(const Place& place) const {
  const auto within = [](std::int64_t at, std::int64_t first, std::int64_t length) {
    return at >= first && at < first + length;
  };
  return within(place.plane, first_plane_, planes_) && within(place.y, rect_.top, rect_.height) &&
         within(place.x, rect_.left, rect_.width);
}

Place Cutout::centre() const { return {0, whole_.y / 2, whole_.x / 2}; }

template <class Visit>
void Cutout::for_each_value(const Cutout* parent, const Visit& visit) const {
  const auto read = [](const Cutout& from, std::int64_t plane, Rect rect, Grid& grid) {
    rect.top -= from.origin_.y;
    rect.left -= from.origin_.x;
    from.source_.read(plane - from.origin_.plane, rect, grid);
  };
  GridPair pair;
  for (const Rect& rect : pieces_of(rect_)) {
    for (std::int64_t k = 0; k < planes_; ++k) {
      read(*this, first_plane_ + k, rect, pair.a);
      if (parent != nullptr) read(*parent, first_plane_ + k, rect, pair.b);
      for (std::int64_t y = 0; y < rect.height; ++y) {
        const std::int64_t offset =
            (((k * rect_.height) + rect.top - rect_.top + y) * rect_.width) + rect.left -
            rect_.left;
        for (std::int64_t x = 0; x < rect.width; ++x) {
          const double base = parent != nullptr ? pair.b.row(y)[x] : 0;
          visit(offset + x, pair.a.row(y)[x], std::isfinite(base) ? base : 0);
        }
      }
    }
  }
}

nlohmann::ordered_json Cutout::packed(const Cutout* parent, std::size_t parent_index,
                                      bool is_fine) const {
  Extent own;
  Extent changes;
  for_each_value(parent, [&](std::int64_t, double value, double base) {
    own.add(value);
    changes.add(value - base);
  });
  own.close();
  changes.close();

  nlohmann::ordered_json json;
  json["planes"] = {first_plane_, planes_, whole_.plane};
  json["x"] = {rect_.left, rect_.width, whole_.x};
  json["y"] = {rect_.top, rect_.height, whole_.y};
  json["channels"] = channels_;
  // Small bytes are likelier to be labels than a very dark picture.
  const bool spans_bytes = dtype() == DType::uint8 && own.highest > 32;
  json["shown"] = {spans_bytes ? 0 : own.lowest, spans_bytes ? 255 : own.highest};

  const bool stays_exact = is_float(dtype()) || changes.span() < not_finite_code;
  if (!stays_exact || std::max(-changes.lowest, changes.highest) > 1.5 * own.span())
    parent = nullptr;
  const Extent& coded = parent != nullptr ? changes : own;
  double levels = 65000;
  if (parent != nullptr) json["parent"] = parent_index;
  if (parent != nullptr && !is_fine) {
    // Among many pictures, a byte is enough to look at, or a sixteenth of an integer's level.
    levels = is_float(parent->dtype()) ? 254 : std::clamp(16 * coded.span(), 16.0, 254.0);
  }

  // A value is offset + step * code, with all low bytes before all high bytes.
  const bool exact = coded.span() < not_finite_code && coded.are_whole;
  const double step =
      exact || coded.span() == 0 ? 1 : (coded.highest / levels) - (coded.lowest / levels);
  // Zero is among the values that can be stored, so that equal elements stay equal.
  const bool has_zero = coded.lowest < 0 && coded.highest >= 0;
  const double offset = has_zero ? std::floor(coded.lowest / step) * step : coded.lowest;
  const std::int64_t count = planes_ * rect_.height * rect_.width;
  std::vector<Bytef> bytes(2 * count);
  for_each_value(parent, [&](std::int64_t at, double value, double base) {
    const double place = ((value - base - offset) / step) + 0.5;
    const auto code = std::isfinite(place) ? static_cast<std::uint16_t>(place) : not_finite_code;
    bytes[at] = code & 0xff;
    bytes[count + at] = code >> 8;
  });
  json["exact"] = exact;
  json["step"] = step;
  json["offset"] = offset;
  const std::string small = deflated(std::move(bytes));
  json["data"] = files::to_base64(small);
  return json;
}

}  // namespace halfpixel::report
