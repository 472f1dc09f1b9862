#include "dataset/coco_file.hpp"

#include <algorithm>
#include <array>

#include "halfpixel/limits.hpp"
#include "io/about.hpp"

namespace halfpixel::dataset {
namespace {

/// The lists, their items, and of those only what pairs an annotation with its image.
bool belongs_in_index(std::size_t depth, std::string_view key) {
  return depth < 3 || (depth == 3 && key == "image_id");
}

const JsonValue& required(const JsonValue& object, std::string_view key) {
  const JsonValue* const member = object.find(key);
  if (member == nullptr) fail("has no '", key, "'");
  return *member;
}

/// Calls `read` for each item of a list, and names the item in its failures.
template <class Read>
void read_items(const JsonValue& list, std::string_view name, const Read& read) {
  if (list.kind != JsonValue::Kind::list && list.kind != JsonValue::Kind::null)
    fail("'", name, "' is no list");
  std::size_t place = 0;
  try {
    for (const JsonValue& item : list) {
      read(item);
      ++place;
    }
  } catch (const Error& error) {
    fail(name, "[", place, "]: ", error.what());
  }
}

/// Zero where the tool did not know it.
std::int64_t recorded_length(const JsonValue& image, std::string_view key) {
  const JsonValue* const length = image.find(key);
  if (length == nullptr || length->kind == JsonValue::Kind::null) return 0;
  return static_cast<std::int64_t>(
      std::clamp(io::about(key, [&] { return length->as_number(); }), 0.0, 0x1p40));
}

/// "left_eye" for "right_eye", and "l_hip" for "r_hip".
std::string mirrored_name(std::string name) {
  for (const auto& [side, other] : {std::pair("left", "right"), std::pair("right", "left")}) {
    if (const std::size_t at = name.find(side); at != std::string::npos)
      return name.replace(at, std::string_view(side).size(), other);
  }
  const auto parts_words = [&](std::size_t at) {
    return at >= name.size() || std::string_view("_-. ").find(name[at]) != std::string_view::npos;
  };
  for (std::size_t at = 0; at < name.size(); ++at) {
    if ((name[at] == 'l' || name[at] == 'r') && parts_words(at - 1) && parts_words(at + 1))
      name[at] = name[at] == 'l' ? 'r' : 'l';
  }
  return name;
}

std::vector<std::size_t> order_by_names(const JsonValue& keypoints) {
  std::vector<std::string> names;
  std::unordered_map<std::string, std::size_t> places;
  for (const JsonValue& name : keypoints) {
    names.push_back(lower_case(name.plain_text()));
    if (!places.emplace(names.back(), names.size() - 1).second) return {};
  }
  std::vector<std::size_t> order;
  for (const std::string& name : names) {
    const auto partner = places.find(mirrored_name(name));
    order.push_back(partner == places.end() ? order.size() : partner->second);
  }
  if (std::ranges::is_sorted(order)) order.clear();
  return order;
}

/// A list's items, of which some go and the others get new texts.
struct Rewritten {
  std::vector<std::string_view> before;
  std::vector<std::string_view> after;
};

}  // namespace

bool may_be_coco(std::string_view start) {
  return std::ranges::any_of(
      std::array{"\"images\"", "\"annotations\"", "\"categories\"", "\"licenses\"", "\"info\""},
      [&](const char* key) { return start.find(key) != std::string_view::npos; });
}

CocoFile::CocoFile(const std::string& path, std::span<const std::size_t> flipped)
    : source_(path, ByteLimit::current()), text_(without_mark(source_.whole())) {
  if (text_.starts_with('<')) fail("is XML, and annotations are COCO's JSON or YOLO's text files");
  const std::vector<JsonValue> index = parse_json(text_, belongs_in_index);
  const JsonValue& root = index[0];
  if (root.find("images") == nullptr) fail("has no 'images', so it is no COCO data set");
  const Places places = read_images(*root.find("images"));
  if (const JsonValue* const list = root.find("annotations")) read_annotations(*list, places);
  if (const JsonValue* const list = root.find("categories")) read_categories(list->text, flipped);
}

CocoFile::Places CocoFile::read_images(const JsonValue& list) {
  Places places;
  read_items(list, "images", [&](const JsonValue& item) {
    const std::vector<JsonValue> values = parse_json(item.text);
    const JsonValue& image = values[0];
    const auto [first, is_new] = places.emplace(id_of(required(image, "id")), images_.size());
    if (!is_new) fail("has the id ", first->first, ", as images[", first->second, "] has");
    std::string name = required(image, "file_name").plain_text();
    std::ranges::replace(name, '\\', '/');
    const Size size{recorded_length(image, "width"), recorded_length(image, "height")};
    images_.push_back({item.text, std::move(name)});
    if (size.width > 0 && size.height > 0) images_.back().size = size;
  });
  return places;
}

void CocoFile::read_annotations(const JsonValue& list, const Places& images) {
  read_items(list, "annotations", [&](const JsonValue& item) {
    const auto image = images.find(id_of(required(item, "image_id")));
    if (image != images.end()) images_[image->second].annotations.push_back(annotations_.size());
    annotations_.push_back(item.text);
  });
}

void CocoFile::read_categories(std::string_view text, std::span<const std::size_t> flipped) {
  const std::vector<JsonValue> values = parse_json(text);
  for (const JsonValue& entry : values[0]) {
    const JsonValue* const id = entry.find("id");
    if (id == nullptr) continue;
    const JsonValue* const name = entry.find("name");
    const JsonValue* const keypoints = entry.find("keypoints");
    Category& category = categories_[id_of(*id)];
    category = {(name == nullptr ? id : name)->plain_text(), {flipped.begin(), flipped.end()}};
    if (flipped.empty() && keypoints != nullptr) category.flipped = order_by_names(*keypoints);
  }
}

CocoFile::Moved CocoFile::move(const Image& image, const Route& route, const std::string& name,
                               Findings& findings) const {
  const std::vector<JsonValue> entry = parse_json(image.text);
  JsonEdits edits;
  const auto set = [&](std::string_view key, std::string text) {
    if (const JsonValue* const member = entry[0].find(key)) edits.replace(*member, std::move(text));
  };
  set("width", to_text(route.output_size().width));
  set("height", to_text(route.output_size().height));
  if (name != image.name) set("file_name", json_string(name));
  Moved moved{edits.applied_to(entry[0])};

  AnnotationMover mover(route, categories_, findings);
  moved.annotations.reserve(image.annotations.size());
  for (const std::size_t place : image.annotations) {
    const std::vector<JsonValue> values = parse_json(annotations_[place]);
    try {
      moved.annotations.push_back(mover.move(values[0]));
    } catch (const Error& error) {
      const JsonValue* const id = values[0].find("id");
      fail("annotations[", place, "]", id == nullptr ? "" : concat(", id ", id_of(*id)), ": ",
           error.what());
    }
  }
  return moved;
}

std::vector<std::string_view> CocoFile::pieces(std::span<const Moved> moved) const {
  Rewritten images;
  Rewritten annotations{annotations_, std::vector<std::string_view>(annotations_.size())};
  for (std::size_t k = 0; k < images_.size(); ++k) {
    images.before.push_back(images_[k].text);
    images.after.emplace_back(moved[k].image);
    for (std::size_t j = 0; j < moved[k].annotations.size(); ++j)
      annotations.after[images_[k].annotations[j]] = moved[k].annotations[j];
  }
  std::vector<const Rewritten*> lists{&images, &annotations};
  std::erase_if(lists, [](const Rewritten* list) { return list->before.empty(); });
  std::ranges::sort(lists, {}, [](const Rewritten* list) { return list->before[0].data(); });

  const auto end_of = [](std::string_view text) { return text.data() + text.size(); };
  std::vector<std::string_view> pieces;
  const char* done = text_.data();
  for (const Rewritten* list : lists) {
    const auto& [before, after] = *list;
    pieces.emplace_back(done, before[0].data());
    const std::size_t start = pieces.size();
    for (std::size_t k = 0; k < before.size(); ++k) {
      if (after[k].empty()) continue;
      if (pieces.size() > start) pieces.emplace_back(end_of(before[k - 1]), before[k].data());
      pieces.push_back(after[k]);
    }
    done = end_of(before.back());
  }
  pieces.emplace_back(done, end_of(text_));
  return pieces;
}

}  // namespace halfpixel::dataset
