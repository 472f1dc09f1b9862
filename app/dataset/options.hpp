// What the flags and keys say of the masks and annotations that go with the pictures.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "halfpixel/options.hpp"

namespace halfpixel::dataset {

/// How a picture with an EXIF orientation lay while it was annotated.
enum class Frame : std::uint8_t { stored, upright };

/// What a YOLO line holds if it is longer than a box.
enum class YoloKind : std::uint8_t { segments, oriented, poses, poses_xy };

struct Options {
  std::string mask;
  std::string mask_output;
  std::vector<double> mask_fill{0};
  std::string annotations;
  std::string annotations_output;
  std::optional<Frame> drawn_on;
  std::optional<YoloKind> yolo_kind;
  /// For each keypoint, the one whose place it takes in a mirror image.
  std::vector<std::size_t> flip_keypoints;

  [[nodiscard]] bool is_used() const { return !mask.empty() || !annotations.empty(); }
};

/// They have no `set`.
std::span<const Option> options();
bool is_path_option(std::string_view name);

/// Passes over the name of any other option.
void set_option(Options& options, std::string_view name, const std::string& value);
/// Throws if one lacks another that it needs.
void check_options(const Options& options);

}  // namespace halfpixel::dataset
