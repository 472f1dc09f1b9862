#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// In `Request::size`, a zero keeps the aspect ratio.
struct Size {
  std::int64_t width = 0;
  std::int64_t height = 0;
  bool operator==(const Size&) const = default;
};

/// In pixels from the top left corner.
struct Corner {
  std::int64_t x = 0;
  std::int64_t y = 0;
  bool operator==(const Corner&) const = default;
};

/// What a crop keeps, or the canvas of a pad. A plain `Size` is one.
struct Area : Size {
  enum class Kind : std::uint8_t { pixels, square, percent };

  /// `at` is where the crop starts in the picture, or the picture on the canvas.
  constexpr Area(Size size = {}, std::optional<Corner> at = {}) : Size(size), corner(at) {}
  constexpr Area(std::int64_t across, std::int64_t down) : Size{across, down} {}

  /// Of the shorter side for a crop, and of the longer for a pad.
  static constexpr Area square() { return {Kind::square, 0}; }
  /// Of each side.
  static constexpr Area percent(double share) { return {Kind::percent, share}; }

  bool operator==(const Area&) const = default;

  Kind kind = Kind::pixels;
  double percentage = 0;
  std::optional<Corner> corner;

 private:
  constexpr Area(Kind rule, double share) : kind(rule), percentage(share) {}
};

/// A value that marks samples as missing. Unlike a number, NaN equals itself here.
struct NoData {
  constexpr NoData(double marker) : value(marker) {}

  [[nodiscard]] bool marks(double sample) const {
    return sample == value || (std::isnan(sample) && std::isnan(value));
  }
  bool operator==(const NoData& other) const { return marks(other.value); }

  double value;
};

/// The transform `(x - output) / scale - input`.
struct Offsets {
  double input = 0;
  double output = 0;
  bool operator==(const Offsets&) const = default;
};

enum class Mode : std::uint8_t {
  cubic,
  nearest,
  linear,
  area,
  box,
  hamming,
  mitchell,
  gaussian,
  lanczos3,
  lanczos5,
  max,
  min,
  majority,
};

/// Whether the mode gives one of the samples in each output's cell.
constexpr bool is_pooling(Mode mode) { return mode >= Mode::max; }

enum class Coord : std::uint8_t {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  align_corners,
  asymmetric,
  tf_half_pixel_for_nn,
  tf_crop_and_resize,
};

enum class Nearest : std::uint8_t { round_prefer_floor, round_prefer_ceil, floor, ceil };

/// `reflect` repeats the edge sample (b a | a b); `mirror` does not (b | a b).
enum class Edge : std::uint8_t { renormalize, clamp, reflect, mirror, constant };

/// How `max_edge` shortens the shorter side: torchvision truncates, and DETR rounds.
enum class MaxEdgeRule : std::uint8_t { torchvision, detr };

/// `index` asks a decoder for a palette's labels, and leaves an array as it is.
enum class Color : std::uint8_t { keep, rgb, bgr, gray, index };

/// Where a centre crop starts, or a picture on its canvas, when the margins cannot be equal.
enum class CropRounding : std::uint8_t { floor, half_even, toward_zero, ceil, halves };

enum class SizeRounding : std::uint8_t { half_up, half_even, floor, ceil };

/// Which part a crop keeps, or where a pad puts the picture.
enum class Anchor : std::uint8_t {
  top_left,
  top,
  top_right,
  left,
  center,
  right,
  bottom_left,
  bottom,
  bottom_right,
};

/// What a pad adds. The last three are as for `Edge`.
enum class PadMode : std::uint8_t { constant, clamp, reflect, mirror };

enum class Flip : std::uint8_t { horizontal, vertical };

/// What to compute: one group of steps in a fixed order, or a list of groups in `steps`. Each
/// member is the flag of the same name; docs/resize.md and docs/preprocessing.md describe them.
struct Request {
  // Geometry: at most one of size, shape, scale, spacing, short_edge, fit and cover.
  std::optional<Size> size;
  Shape shape;
  std::vector<double> scale;
  std::vector<int> axes;
  std::optional<std::int64_t> short_edge;
  std::optional<std::int64_t> max_edge;
  MaxEdgeRule max_edge_rule = MaxEdgeRule::torchvision;
  std::optional<Size> fit;
  std::optional<Size> cover;
  std::string size_rule;
  std::optional<std::int64_t> multiple_of;
  std::optional<std::int64_t> min_pixels;
  std::optional<std::int64_t> max_pixels;
  std::optional<SizeRounding> size_rounding;
  bool enlarge = true;
  std::string layout;
  std::vector<double> roi;
  std::vector<double> box;
  /// The voxel size of the output, and that of the input: X, Y and Z, for the axes W, H and D.
  std::vector<double> spacing;
  std::vector<double> from_spacing;

  // Method: a profile, or the native settings.
  std::string like;
  std::optional<Mode> mode;
  std::optional<Coord> coord;
  std::optional<Offsets> offsets;
  std::optional<Nearest> nearest;
  std::optional<bool> antialias;
  std::optional<double> cubic_a;
  std::optional<Edge> edge;
  std::vector<double> fill;
  std::optional<NoData> nodata;

  // Before the resize, in this order; see docs/preprocessing.md.
  Color color = Color::keep;
  std::vector<double> background;
  std::vector<double> luma;
  std::optional<DType> cast;
  std::optional<Flip> flip;
  /// Degrees, clockwise.
  std::optional<int> rotate;

  // After it.
  std::optional<Area> crop;
  std::string crop_rule;
  std::optional<Anchor> crop_at;
  std::optional<CropRounding> crop_rounding;
  std::optional<Area> pad;
  std::string pad_rule;
  std::vector<std::int64_t> border;
  std::optional<std::int64_t> pad_multiple;
  std::optional<Anchor> pad_at;
  std::optional<CropRounding> pad_rounding;
  std::optional<PadMode> pad_mode;
  std::optional<double> divide;
  std::vector<double> mean;
  std::vector<double> std;
  std::vector<double> clamp;
  std::optional<DType> dtype;
  std::optional<int> depth;
  bool truncate = false;
  std::string out_layout;
  std::string tiles;
  std::string patches;
  std::string outputs;

  /// Groups that run in turn, as between `--then`. They stand in place of this request's own
  /// geometry, turns, crop and pad; its method and fill serve the groups that have none.
  std::vector<Request> steps;

  /// The input is a picture, HW or HWC, whose second or fourth channel is alpha.
  bool image = false;
  /// No channel is alpha, even where a framework would take one for it, as in CMYK.
  bool bands = false;
  /// The input holds labels, so the default mode is nearest. `resize` sets it from the content.
  bool labels = false;

  bool operator==(const Request&) const = default;
};

}  // namespace halfpixel
