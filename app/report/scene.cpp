#include "report/scene.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/measure/metrics.hpp"
#include "core/for_each.hpp"
#include "core/text.hpp"

namespace halfpixel::report {
namespace {

using Json = nlohmann::ordered_json;

/// Stands for NaN and infinity among the 16-bit codes.
constexpr std::uint16_t not_finite = 0xffff;

/// A run of planes, and a rectangle of each.
struct Part {
  std::int64_t first_plane = 0;
  std::int64_t planes = 0;
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// `length` of the `total` places, as nearly centred on `at` as they can be.
std::int64_t start_around(std::int64_t at, std::int64_t length, std::int64_t total) {
  return std::clamp<std::int64_t>(at - (length / 2), 0, total - length);
}

Part part_of(const Scene::Picture& picture, const Shape& focus, std::int64_t most_values) {
  constexpr std::int64_t useful_area = 256 * 256;
  const Planes all(picture.values, picture.layout);
  std::int64_t x = all.width() / 2;
  std::int64_t y = all.height() / 2;
  std::int64_t slice = 0;
  std::int64_t channel = 0;
  for (std::size_t axis = 0; focus.size() == picture.layout.size() && axis < focus.size(); ++axis) {
    switch (picture.layout[axis]) {
      case 'W': x = focus[axis]; break;
      case 'H': y = focus[axis]; break;
      case 'C': channel = focus[axis]; break;
      default: slice = (slice * picture.values.shape[axis]) + focus[axis];
    }
  }

  // Colours stay together. Beyond that, a fair area matters more than further planes.
  const std::int64_t unit = all.channels() <= 4 ? all.channels() : 1;
  const std::int64_t units = std::clamp<std::int64_t>(
      most_values / unit / std::min(all.width() * all.height(), useful_area), 1,
      all.count() / unit);
  const std::int64_t focused_unit = ((slice * all.channels()) + channel) / unit;
  Part part{start_around(focused_unit, units, all.count() / unit) * unit, units * unit};

  const std::int64_t area = std::max<std::int64_t>(most_values / part.planes, 1);
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(area)));
  part.height = std::min(all.height(), std::max(side, area / all.width()));
  part.width = std::min(all.width(), area / part.height);
  part.left = start_around(x, part.width, all.width());
  part.top = start_around(y, part.height, all.height());
  return part;
}

std::vector<double> values_in(const Scene::Picture& picture, const Part& part) {
  const Planes all(picture.values, picture.layout);
  std::vector<double> values;
  values.reserve(part.planes * part.height * part.width);
  for (std::int64_t k = 0; k < part.planes; ++k) {
    View plane = all.plane(part.first_plane + k);
    plane.data = static_cast<const std::byte*>(plane.data) + (part.top * plane.strides[0]) +
                 (part.left * plane.strides[1]);
    plane.shape = {part.height, part.width};
    const Grid grid = Planes(plane, "HW").grid(0);
    values.insert(values.end(), grid.values.begin(), grid.values.end());
  }
  return values;
}

ValueRange range_in(const std::vector<double>& values) {
  return finite_range({{values.data(), DType::float64, {std::ssize(values)}}, "W"});
}

std::string deflated(std::vector<Bytef>& bytes) {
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

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  std::uint32_t bits = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    bits = (bits << 8) | byte;
    for (count += 8; count >= 6; count -= 6) text += digits[(bits >> (count - 6)) & 63];
  }
  // Browsers need no padding.
  if (count > 0) text += digits[(bits << (6 - count)) & 63];
  return text;
}

/// Stores offset + step * code, with all low bytes before all high bytes. Whole numbers that fit
/// are exact; others get `levels` steps.
void add_codes(Json& json, const std::vector<double>& values, double levels) {
  const auto [lowest, highest] = range_in(values);
  const bool exact =
      highest - lowest < not_finite &&
      std::ranges::all_of(
          values, [](double value) { return std::isnan(value) || value == std::floor(value); });
  const double step = exact || highest == lowest ? 1 : (highest / levels) - (lowest / levels);
  // Zero is among the values that can be stored, so that equal elements stay equal.
  const double offset = lowest < 0 && highest >= 0 ? std::floor(lowest / step) * step : lowest;
  std::vector<Bytef> bytes(2 * values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double place = ((values[k] - offset) / step) + 0.5;
    const std::uint16_t code =
        std::isfinite(place) ? static_cast<std::uint16_t>(place) : not_finite;
    bytes[k] = code & 0xff;
    bytes[values.size() + k] = code >> 8;
  }
  json["exact"] = exact;
  json["step"] = step;
  json["offset"] = offset;
  json["data"] = base64(deflated(bytes));
}

/// The earlier picture that is nearest to this one. Integers lean only on integers, or on the
/// first picture, so that they stay exact.
std::optional<std::size_t> parent_of(const Scene& scene, std::size_t index) {
  const View& own = scene.pictures[index].values;
  std::optional<std::size_t> parent;
  for (std::size_t k = 0; k < index; ++k) {
    const View& other = scene.pictures[k].values;
    if (other.shape != own.shape || (k > 0 && is_float(other.dtype) && !is_float(own.dtype)))
      continue;
    if (!parent || scene.matrix[index][k] < scene.matrix[index][*parent]) parent = k;
  }
  return parent;
}

/// A picture is stored as its difference from its parent, which is smaller and keeps tiny
/// differences visible.
Json packed_picture(const Scene& scene, std::size_t index, std::int64_t most_values) {
  constexpr double fine_levels = 65000;
  const Scene::Picture& picture = scene.pictures[index];
  const bool has_focus = picture.values.shape == scene.pictures[0].values.shape;
  const Part part = part_of(picture, has_focus ? scene.focus : Shape{}, most_values);
  const Planes all(picture.values, picture.layout);
  const std::vector<double> values = values_in(picture, part);
  ValueRange shown = range_in(values);
  const double span = shown.highest - shown.lowest;
  // Small bytes are likelier to be labels than a very dark picture.
  if (all.dtype() == DType::uint8 && shown.highest > 32) shown = {0, 255};

  Json json;
  json["planes"] = {part.first_plane, part.planes, all.count()};
  json["x"] = {part.left, part.width, all.width()};
  json["y"] = {part.top, part.height, all.height()};
  json["channels"] = all.channels();
  json["shown"] = {shown.lowest, shown.highest};

  if (const auto parent = parent_of(scene, index)) {
    std::vector<double> differences = values_in(scene.pictures[*parent], part);
    for (std::size_t k = 0; k < values.size(); ++k) {
      differences[k] = values[k] - (std::isfinite(differences[k]) ? differences[k] : 0);
    }
    const auto [lowest, highest] = range_in(differences);
    const bool stays_exact = is_float(all.dtype()) || highest - lowest < not_finite;
    if (stays_exact && std::max(-lowest, highest) <= 1.5 * span) {
      // Among many pictures, a byte is enough to look at, or a sixteenth of an integer's level.
      const bool from_integers = !is_float(scene.pictures[*parent].values.dtype);
      const double coarse_levels =
          from_integers ? std::clamp(16 * (highest - lowest), 16.0, 254.0) : 254;
      json["parent"] = *parent;
      add_codes(json, differences, scene.matrix.empty() ? fine_levels : coarse_levels);
      return json;
    }
  }
  add_codes(json, values, fine_levels);
  return json;
}

Json to_json(const Scene::Entry& entry) {
  Json json;
  json["label"] = entry.label;
  json["detail"] = entry.detail;
  json["picture"] = entry.picture;
  json["explanation"] = entry.explanation;
  json["transform"] = entry.transform;
  if (entry.map) json["map"] = {entry.map->offset, entry.map->scale};
  return json;
}

}  // namespace

std::string sentences_of(const Finding& finding) {
  return concat(finding.explanation, finding.fix.empty() ? "" : " ", finding.fix);
}

std::string pack_scene(const Scene& scene, std::int64_t budget, int threads) {
  Json json;
  // The first try assumes one byte for each value. What it really took corrects the next.
  for (std::int64_t most_values = budget / std::ssize(scene.pictures);;) {
    std::vector<Json> pictures(scene.pictures.size());
    for_each_index(pictures.size(), threads,
                   [&](std::size_t k) { pictures[k] = packed_picture(scene, k, most_values); });
    double used = 0;
    for (const Json& picture : pictures) {
      used += 0.75 * static_cast<double>(picture["data"].get_ref<const std::string&>().size());
    }
    json["pictures"] = std::move(pictures);
    if (used <= static_cast<double>(budget) || most_values <= 1) break;
    most_values = static_cast<std::int64_t>(0.95 * static_cast<double>(most_values) *
                                            static_cast<double>(budget) / used);
  }

  json["title"] = scene.title;
  json["subject"] = scene.subject;
  for (const Scene::Entry& entry : scene.entries) json["entries"].push_back(to_json(entry));
  json["baseline"] = scene.baseline;
  json["rival"] = scene.rival;
  json["matrix"] = scene.matrix;
  json["sourceWidth"] = scene.source_width;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace halfpixel::report
