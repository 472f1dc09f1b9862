#include "report/scene.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/for_each.hpp"
#include "core/text.hpp"
#include "report/scene_picture.hpp"

namespace halfpixel::report {
namespace {

using Json = nlohmann::ordered_json;

/// A volume's plane through one voxel.
struct Slice {
  std::int64_t at;
  Cutout part;
};

/// What is kept of a picture while the others are fetched.
struct Kept {
  Shape shape;
  Place focus;
  Cutout part;
  /// By the other picture: where the two differ most, and the pixels around that.
  std::map<std::size_t, std::pair<Place, Cutout>> worst;
  /// Across z, y and x. Empty unless it is a volume.
  std::vector<Slice> slices;
};

Shape index_at(std::int64_t flat, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
    index[axis] = flat % shape[axis];
  }
  return index;
}

/// Through `index`, or the middle if that is empty.
std::vector<Slice> slices_of(const Scene::Picture& picture, Shape index, std::int64_t border,
                             std::int64_t most_values) {
  const std::string& layout = picture.layout;
  const std::size_t depth = layout.find("DHW");
  View volume = picture.values;
  if (depth == std::string::npos || volume.shape[depth] == 1) return {};
  if (index.empty()) {
    for (const std::int64_t length : volume.shape) index.push_back((length - 1) / 2);
  } else {
    for (const std::size_t axis : {depth + 1, depth + 2}) index[axis] -= border;
  }
  const bool has_colors = layout.ends_with('C') && volume.shape.back() == 3;
  for (std::size_t axis = 0; axis < layout.size(); ++axis) {
    if (axis < depth || (axis > depth + 2 && !has_colors))
      volume = sliced(volume, axis, index[axis], 1);
  }
  std::vector<Slice> slices;
  for (std::size_t k = 0; k < 3; ++k) {
    std::string letters = layout;
    letters.replace(depth, 3, std::string("HW").insert(k, "D"));
    const std::int64_t at = index[depth + k];
    const Cutout whole({sliced(volume, depth + k, at, 1), letters, picture.owner});
    const Place focus{0, index[letters.find('H')], index[letters.find('W')]};
    slices.push_back({at + (k == 0 ? 0 : border), whole.around(focus, most_values).detached()});
  }
  return slices;
}

std::vector<Kept> keep_parts(const Scene& scene, std::int64_t most_values) {
  std::vector<Kept> all;
  for (std::size_t k = 0; k < scene.pictures; ++k) {
    const Scene::Picture picture = scene.picture_of(k);
    const Shape& shape = picture.values.shape;
    const Cutout whole(picture);
    const bool has_focus = scene.focus.size() == shape.size() && (k == 0 || shape == all[0].shape);
    Place focus = has_focus ? place_of(scene.focus, shape, picture.layout) : whole.centre();
    focus.x -= scene.border;
    focus.y -= scene.border;
    Kept& kept = all.emplace_back(Kept{shape, focus, whole.around(focus, most_values).detached()});
    kept.slices = slices_of(picture, has_focus ? scene.focus : Shape{}, scene.border,
                            std::max<std::int64_t>(most_values / 8, 1));
    for (std::size_t other = 0; other < scene.gaps.size(); ++other) {
      const compare::Gap& gap = scene.gaps[k][other];
      if (!(gap.size > 0)) continue;
      const Place place = place_of(index_at(gap.at, shape), shape, picture.layout);
      kept.worst.emplace(other, std::pair(place, whole.patch_at(place).detached()));
    }
  }
  return all;
}

/// The earlier picture that is nearest to this one. Integers lean only on integers, or on the
/// first picture, so that they stay exact.
std::optional<std::size_t> parent_of(const Scene& scene, const std::vector<Kept>& all,
                                     std::size_t index) {
  const auto has_floats = [&](std::size_t k) { return is_float(all[k].part.dtype()); };
  std::optional<std::size_t> parent;
  for (std::size_t k = 0; k < index; ++k) {
    if (all[k].shape != all[index].shape || (k > 0 && has_floats(k) && !has_floats(index)))
      continue;
    if (!parent || scene.gaps[index][k].size < scene.gaps[index][*parent].size) parent = k;
  }
  return parent;
}

/// Narrows the parts until they fit. The first try assumes one byte for each value, and what it
/// really took corrects the next.
std::vector<Json> packed_pictures(const Scene& scene, std::vector<Kept>& all, std::int64_t budget,
                                  int threads) {
  for (std::int64_t most_values = budget / std::ssize(all);;) {
    std::vector<Json> pictures(all.size());
    for_each_index(all.size(), threads, [&](std::size_t k) {
      const auto parent = parent_of(scene, all, k);
      pictures[k] = all[k].part.packed(parent ? &all[*parent].part : nullptr, parent.value_or(0),
                                       scene.gaps.empty());
    });
    double used = 0;
    for (const Json& picture : pictures) {
      used += 0.75 * static_cast<double>(picture["data"].get_ref<const std::string&>().size());
    }
    if (used <= static_cast<double>(budget) || most_values <= 1) return pictures;
    most_values = static_cast<std::int64_t>(0.95 * static_cast<double>(most_values) *
                                            static_cast<double>(budget) / used);
    for (Kept& kept : all) kept.part = kept.part.around(kept.focus, most_values);
  }
}

/// For each axis, every picture's slice and its index. `budget` loses what they take.
Json packed_slices(const Scene& scene, const std::vector<Kept>& all, std::int64_t& budget) {
  Json json;
  for (std::size_t axis = 0; axis < all[0].slices.size(); ++axis) {
    Json& one = json.emplace_back();
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (all[k].slices.empty()) continue;
      const auto parent = parent_of(scene, all, k);
      const bool leans = parent && !all[*parent].slices.empty();
      const auto& [at, part] = all[k].slices[axis];
      one["at"][k] = at;
      one["pictures"][k] = part.packed(leans ? &all[*parent].slices[axis].part : nullptr,
                                       parent.value_or(0), scene.gaps.empty());
      budget -= std::ssize(one["pictures"][k]["data"].get_ref<const std::string&>()) * 3 / 4;
    }
  }
  return json;
}

/// For each two pictures, under "A,B" with the earlier first: the true values at the worst place,
/// and the pixels around it where the page does not hold them anyway.
Json worst_places(const Scene& scene, const std::vector<Kept>& all) {
  Json json = Json::object();
  for (std::size_t a = 0; a < all.size(); ++a) {
    for (const auto& [b, worst] : all[a].worst) {
      if (b < a) continue;
      const auto& [place, patch] = worst;
      Json& one = json[concat(a, ",", b)];
      one["at"] = {place.plane, place.y, place.x};
      one["values"] = {scene.gaps[a][b].a, scene.gaps[a][b].b};
      if (all[a].part.holds(place)) continue;
      one["pictures"] = {patch.packed(nullptr, 0, true),
                         all[b].worst.at(a).second.packed(&patch, 0, true)};
    }
  }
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

std::vector<double> extent_of(const Shape& shape, std::string_view layout,
                              const std::vector<double>& spacing) {
  const std::size_t depth = layout.find("DHW");
  if (depth == std::string_view::npos || spacing.size() != 3 || layout.size() != shape.size())
    return {};
  std::vector<double> extent = spacing;
  for (std::size_t k = 0; k < 3; ++k) extent[k] *= static_cast<double>(shape[depth + 2 - k]);
  return extent;
}

std::string pack_scene(const Scene& scene, std::int64_t budget, int threads) {
  std::vector<Kept> all = keep_parts(scene, budget / static_cast<std::int64_t>(scene.pictures));
  Json json;
  json["title"] = scene.title;
  json["subject"] = scene.subject;
  for (const Scene::Entry& entry : scene.entries) json["entries"].push_back(to_json(entry));
  json["baseline"] = scene.baseline;
  json["rival"] = scene.rival;
  json["matrix"] = Json::array();
  for (const auto& gaps : scene.gaps) {
    Json& row = json["matrix"].emplace_back();
    for (const compare::Gap& gap : gaps) row.push_back(gap.size);
  }
  json["kinds"] = scene.kinds;
  json["causes"] = Json::object();
  for (const auto& [pair, text] : scene.between_kinds) {
    json["causes"][concat(pair.first, ",", pair.second)] = text;
  }
  json["sourceWidth"] = scene.source_width;
  json["border"] = scene.border;
  if (!scene.extent.empty()) json["extent"] = scene.extent;
  json["slices"] = packed_slices(scene, all, budget);
  std::vector<Json> pictures =
      packed_pictures(scene, all, std::max<std::int64_t>(budget, 1), threads);
  json["worst"] = worst_places(scene, all);
  json["pictures"] = std::move(pictures);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace halfpixel::report
