// One call of a Resize or Upsample node, as the judge takes it.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/request.hpp"
#include "onnx/shapes/facts.hpp"

namespace halfpixel::onnx::auditing {

using shapes::Numbers;

/// With ONNX's defaults.
struct Attributes {
  std::string mode = "nearest";
  std::string coordinates = "half_pixel";
  std::string nearest = "round_prefer_floor";
  float cubic_a = -0.75F;
  bool exclude_outside = false;
  bool antialias = false;
  float extrapolation = 0;
  std::string aspect_policy = "stretch";
  /// Counted from the start. Empty if the node lists none.
  std::vector<int> axes;

  auto operator<=>(const Attributes&) const = default;
};

/// What some importers look at besides the values.
struct Surroundings {
  /// Of the scales or the sizes.
  shapes::Origin origin = shapes::Origin::constant;
  bool states_mode = true;
  /// OpenCV holds the input's channels in blocks.
  bool is_blocked = false;
  bool is_from_pytorch = false;

  auto operator<=>(const Surroundings&) const = default;
};

/// The call that a node was made from, in another framework. It takes channels first.
struct Original {
  std::string profile;
  /// For the axes after the channels. With neither, it has the node's output shape.
  Numbers scales;
  Numbers sizes;

  auto operator<=>(const Original&) const = default;
};

/// The judge needs every number to be known.
struct Resizing {
  std::int64_t opset = 19;
  Attributes attributes;
  Surroundings surroundings;
  DType dtype = DType::float32;
  Numbers input;
  /// For the axes that the node lists, or for all. One of the two is empty.
  Numbers scales;
  Numbers sizes;
  /// Only under tf_crop_and_resize: the starts, and then the ends.
  Numbers roi;
  /// The reference. Without one, that is ONNX Runtime.
  std::optional<Original> original;
  /// For each axis, where the graph's sizes are the input's times these in float32, and PyTorch
  /// multiplied in float64. Empty if that gives the same lengths.
  Numbers size_factors;

  auto operator<=>(const Resizing&) const = default;

  /// The axes that the scales or sizes belong to.
  [[nodiscard]] std::vector<std::size_t> listed_axes() const;
  /// As ONNX Runtime works it out.
  [[nodiscard]] Numbers output() const;
  /// For every axis. Empty for a node with sizes.
  [[nodiscard]] Numbers all_scales() const;
  /// Whether it resizes this axis. Where its numbers do not tell, that is a guess from the layout.
  [[nodiscard]] bool is_spatial(std::size_t axis) const;
  /// Whether only its batch and its channels, which it leaves as they are, may be unknown.
  [[nodiscard]] bool has_one_size() const;
  /// With the sizes that PyTorch makes of `size_factors`.
  [[nodiscard]] Resizing recounted() const;
  /// The same call, with constant sizes or scales for every axis.
  [[nodiscard]] Resizing with_sizes(Numbers lengths) const;
  [[nodiscard]] Resizing with_scales(Numbers factors) const;
};

/// A length times a factor, rounded down, as a graph works it out in float32.
double narrow_product(double length, double factor);
/// The first length for which that is not what float64 gives, as 90 for 0.7.
std::optional<std::int64_t> first_miscounted(double factor);

/// The sum of the lengths in and out, which is about what it costs to judge.
double lengths_of(const Resizing& node);

/// With -1 for each unknown length.
Shape shape_from(const Numbers& lengths);

/// The node as a profile of a framework that takes ONNX's attributes as keys. Throws Error if the
/// framework lacks a value; a key that it lacks is left out.
std::string profile_of(const Resizing& node, std::string_view framework);
/// The node's geometry under a profile. Where `keep_aspect_ratio_policy` is no `fit` or `cover`, it
/// has both a shape and one scale, which only `recipe_for` takes.
Request request_of(const Resizing& node, std::string profile);
Request request_of(const Resizing& node, const Original& original);

}  // namespace halfpixel::onnx::auditing
