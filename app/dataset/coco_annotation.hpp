// One annotation of a COCO file along a route.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "dataset/json_text.hpp"
#include "dataset/run_lengths.hpp"
#include "dataset/shapes.hpp"

namespace halfpixel::dataset {

struct Category {
  std::string name;
  /// The keypoints' order in a mirror image, or nothing.
  std::vector<std::size_t> flipped;
};

/// By `id_of` their ids.
using Categories = std::map<std::string, Category>;

/// 7, 7.0 and "7" are one id.
std::string id_of(const JsonValue& value);

/// Moves the annotations of one picture.
class AnnotationMover {
 public:
  AnnotationMover(const Route& route, const Categories& categories, Findings& findings)
      : route_(route), categories_(categories), findings_(findings), shapes_(route) {}

  /// The annotation's new text, which is empty if it is dropped.
  std::string move(const JsonValue& annotation);

 private:
  // Each returns whether something remains.
  bool move_box(const JsonValue& box);
  bool move_polygons(const JsonValue& segmentation);
  bool move_runs(const JsonValue& segmentation);
  bool move_keypoints(const JsonValue& keypoints, const JsonValue* count, const Category& category);

  const Route& route_;
  const Categories& categories_;
  Findings& findings_;
  ShapeMover shapes_;
  std::optional<RunMover> runs_;

  // Of the annotation in hand.
  JsonEdits edits_;
  Figure figure_;
  double area_factor_ = 1;
};

}  // namespace halfpixel::dataset
