// What a file says about its samples, which an output carries where it has a place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/mapping.hpp"
#include "io/scan.hpp"

namespace halfpixel::io {

/// What the samples mean. It is never applied.
struct ColorSpace {
  std::string icc;
  /// A PNG's gAMA, cHRM, sRGB and cICP chunks, each as its name and then its data.
  std::vector<std::string> png_chunks;
};

/// How an image is turned upright: transposed first, then mirrored.
struct Orientation {
  /// The EXIF and TIFF tag. A value outside 2 to 8 turns nothing.
  unsigned tag = 1;
  /// It was found in XMP or in a PNG's text chunk, where few libraries look.
  bool in_text = false;

  [[nodiscard]] bool turns() const { return tag >= 2 && tag <= 8; }
  [[nodiscard]] bool transposes() const { return tag >= 5 && tag <= 8; }
  [[nodiscard]] bool mirrors_x() const { return tag == 2 || tag == 3 || tag == 6 || tag == 7; }
  [[nodiscard]] bool mirrors_y() const { return tag == 3 || tag == 4 || tag == 7 || tag == 8; }
};

struct Resolution {
  double x = 1;
  double y = 1;
  /// Without a unit, only the ratio counts.
  bool per_inch = false;

  static constexpr double inches_per_metre = 1 / 0.0254;

  /// Nothing if the numbers say nothing. `inches` is the length of their unit, or zero.
  static std::optional<Resolution> of(double x, double y, double inches);
  /// 1 is no unit, 2 the inch and 3 the centimetre.
  static std::optional<Resolution> in_tiff_unit(double x, double y, unsigned unit);
};

/// GeoTIFF's tags. A grid has a scale and one tie point, or a matrix, or only tie points.
struct Georeference {
  std::vector<double> scale;
  std::vector<double> tie_points;
  std::vector<double> matrix;
  /// The coordinate system, which no resize changes.
  std::vector<std::uint16_t> keys;
  std::vector<double> key_numbers;
  std::string key_text;
};

struct Metadata {
  ColorSpace color_space;
  /// What is still to be applied.
  Orientation orientation;
  std::optional<Resolution> resolution;
  std::optional<Georeference> georeference;
  std::optional<Scan> scan;
  std::optional<double> nodata;
  /// GDAL's XML, with each band's name, unit, scale and offset.
  std::string band_descriptions;
  /// The grey level or the colour that stands for transparency.
  std::vector<std::uint16_t> transparent;
  /// What the file has that no output carries, for people: "the mask".
  std::vector<std::string> left_behind;
};

/// Makes the resolution and the georeference describe the new grid.
void follow(const Mapping::Axes& motion, Metadata& metadata);

}  // namespace halfpixel::io
