#include "dataset/coco_annotation.hpp"

#include <algorithm>

#include "io/about.hpp"

namespace halfpixel::dataset {
namespace {

constexpr int coco_decimals = 3;

template <class Numbers>
std::string list_text(const Numbers& numbers) {
  std::string text = "[";
  for (const auto number : numbers) {
    if (text.size() > 1) text += ',';
    append_decimal(text, static_cast<double>(number), coco_decimals);
  }
  return text += ']';
}

void append_polygon(std::string& text, const Polygon& polygon) {
  char before = '[';
  for (const Route::Point& point : polygon) {
    for (const double coordinate : point) {
      text += std::exchange(before, ',');
      append_decimal(text, coordinate, coco_decimals);
    }
  }
  text += ']';
}

/// Tools write null, "", [] or [[]] for what an annotation lacks.
const JsonValue* filled(const JsonValue* value) {
  const auto says_something = [](const JsonValue& part) {
    return part.kind != JsonValue::Kind::null && part.kind < JsonValue::Kind::list &&
           part.text != "\"\"";
  };
  return value != nullptr && std::any_of(value, value + value->extent, says_something) ? value
                                                                                       : nullptr;
}

}  // namespace

std::string id_of(const JsonValue& value) {
  std::string text = value.plain_text();
  if (value.kind == JsonValue::Kind::number && text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

bool AnnotationMover::move_box(const JsonValue& box) {
  const std::vector<double> numbers = box.as_numbers();
  if (numbers.size() != 4) fail("has ", numbers.size(), " numbers, not x, y, width and height");
  figure_.box =
      shapes_.box({numbers[0], numbers[1]}, {numbers[0] + numbers[2], numbers[1] + numbers[3]});
  if (!figure_.box) return false;
  const double area = std::abs(numbers[2] * numbers[3]);
  if (shapes_.has_cut && area > 0) area_factor_ = area_of(*figure_.box) / area;
  // With the edges rounded first, x and the width add up to no more than the picture's width.
  Route::Box edges = *figure_.box;
  for (double& edge : edges) edge = std::rint(edge * 1e3) / 1e3;
  edits_.replace(
      box, list_text(std::array{edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]}));
  return true;
}

bool AnnotationMover::move_polygons(const JsonValue& segmentation) {
  double before = 0;
  double after = 0;
  std::string text;
  text.reserve(segmentation.text.size() * 3 / 2);
  const auto add = [&](const JsonValue& numbers) {
    Polygon polygon = polygon_of(numbers.as_numbers());
    before += area_of(polygon);
    polygon = shapes_.polygon(std::move(polygon));
    if (polygon.empty()) return;
    after += area_of(polygon);
    if (!text.empty()) text += ',';
    append_polygon(text, polygon);
    figure_.polygons.push_back(std::move(polygon));
  };
  const bool is_nested = (*segmentation.begin()).kind == JsonValue::Kind::list;
  if (is_nested) {
    for (const JsonValue& part : segmentation) add(part);
  } else {
    add(segmentation);
  }
  if (text.empty()) return false;
  if (shapes_.has_cut && before > 0) area_factor_ = after / before;
  edits_.replace(segmentation, is_nested ? concat("[", text, "]") : std::move(text));
  return true;
}

bool AnnotationMover::move_runs(const JsonValue& segmentation) {
  const JsonValue* const counts = segmentation.find("counts");
  const JsonValue* const size = segmentation.find("size");
  if (counts == nullptr || size == nullptr) fail("is neither polygons nor counts with a size");
  const auto [width, height] = route_.input_size();
  if (!std::ranges::equal(size->as_numbers(), std::array{height, width})) {
    fail("has the size ", size->text.substr(0, 40), ", and the picture's height and width are ",
         height, " and ", width);
  }
  const bool is_packed = counts->kind == JsonValue::Kind::string;
  Runs runs;
  if (is_packed) {
    runs = unpack_runs(counts->plain_text());
  } else {
    for (const double count : counts->as_numbers())
      runs.push_back(static_cast<std::int64_t>(std::clamp(count, -1.0, 0x1p60)));
  }
  if (!runs_) runs_.emplace(route_);
  bool is_cut = false;
  figure_.runs = runs_->move(runs, is_cut);
  shapes_.has_cut = shapes_.has_cut || is_cut;
  edits_.replace(*counts,
                 is_packed ? json_string(pack_runs(figure_.runs)) : list_text(figure_.runs));
  const Size output = route_.output_size();
  edits_.replace(*size, list_text(std::array{output.height, output.width}));
  return !is_cut || object_pixels(figure_.runs) > 0;
}

bool AnnotationMover::move_keypoints(const JsonValue& keypoints, const JsonValue* count,
                                     const Category& category) {
  std::vector<double> values = keypoints.as_numbers();
  figure_.keypoints = shapes_.keypoints(values, 3, category.flipped);
  edits_.replace(keypoints, list_text(values));
  if (count != nullptr && shapes_.has_cut)
    edits_.replace(*count, to_text(figure_.keypoints.size()));
  if (shapes_.mirrors() && category.flipped.empty()) {
    findings_.notes.emplace_back(
        "no keypoints are named left and right, so a mirror image keeps their order; "
        "--flip-keypoints gives another");
  }
  return !figure_.keypoints.empty() || !shapes_.has_cut;
}

std::string AnnotationMover::move(const JsonValue& annotation) {
  if (annotation.find("segments_info") != nullptr)
    fail("is in the panoptic form, which is not read");
  edits_ = {};
  figure_ = {};
  area_factor_ = shapes_.area_scale();
  shapes_.has_cut = false;
  const JsonValue* const category_id = annotation.find("category_id");
  const Category unlisted{category_id == nullptr ? "" : id_of(*category_id)};
  const auto listed = categories_.find(unlisted.name);
  const Category& category = listed == categories_.end() ? unlisted : listed->second;

  const JsonValue* const box = filled(annotation.find("bbox"));
  const JsonValue* const outline = filled(annotation.find("segmentation"));
  bool remains = box == nullptr || io::about("bbox", [&] { return move_box(*box); });
  if (outline != nullptr) {
    const bool outline_remains = io::about("segmentation", [&] {
      return outline->kind == JsonValue::Kind::list ? move_polygons(*outline) : move_runs(*outline);
    });
    remains = remains && outline_remains;
  }
  if (const JsonValue* const keypoints = filled(annotation.find("keypoints"))) {
    const bool some_remain = io::about("keypoints", [&] {
      return move_keypoints(*keypoints, annotation.find("num_keypoints"), category);
    });
    if (box == nullptr && outline == nullptr) remains = some_remain;
  }
  if (!remains) {
    ++findings_.tally.dropped;
    return {};
  }
  if (const JsonValue* const area = filled(annotation.find("area"))) {
    const auto pixels = static_cast<double>(object_pixels(figure_.runs));
    const double scaled = io::about("area", [&] { return area->as_number(); }) * area_factor_;
    std::string text;
    append_decimal(text, pixels > 0 ? pixels : scaled, coco_decimals);
    edits_.replace(*area, std::move(text));
  }
  findings_.tally.keep(shapes_.has_cut);
  if (findings_.figures) {
    figure_.label = category.name;
    findings_.figures->push_back(std::move(figure_));
  }
  return edits_.applied_to(annotation);
}

}  // namespace halfpixel::dataset
