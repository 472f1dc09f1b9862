// The steps of a pipeline. None depends on the input's size. lib/plan turns each into arithmetic.
//
// A step names its main `flag`. `from` reads it out of a group, where it may be absent, and throws
// for flags that cannot go together; `to` writes it back.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pipeline/geometry.hpp"
#include "pipeline/outputs.hpp"
#include "pipeline/patches.hpp"
#include "pipeline/tiles.hpp"

namespace halfpixel::step {

/// In `Recolor::background`, the white of whatever type the input has.
inline constexpr double white_background = std::numeric_limits<double>::infinity();

struct Recolor {
  static constexpr std::string_view flag = "color";
  static std::optional<Recolor> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Recolor&) const = default;

  Color color = Color::rgb;
  std::vector<double> background;
  /// The profile whose library's conversions to follow, or empty.
  std::string like;
  /// The parts of red, green and blue in a grey, in place of the library's.
  std::vector<double> luma;
};

/// Changes the type, and keeps the values.
struct Cast {
  static constexpr std::string_view flag = "cast";
  static std::optional<Cast> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Cast&) const = default;

  DType dtype = DType::float32;
};

struct Mirror {
  static constexpr std::string_view flag = "flip";
  static std::optional<Mirror> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Mirror&) const = default;

  Flip direction = Flip::horizontal;
};

struct Turn {
  static constexpr std::string_view flag = "rotate";
  static std::optional<Turn> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Turn&) const = default;

  /// Clockwise: 1, 2 or 3.
  int quarters = 1;
};

/// halfpixel's own method. What is absent takes its default.
struct Native {
  std::optional<Mode> mode;
  std::optional<Coord> coord;
  std::optional<Offsets> offsets;
  std::optional<Nearest> nearest;
  std::optional<bool> antialias;
  std::optional<double> cubic_a;
  std::optional<Edge> edge;
  bool operator==(const Native&) const = default;
};

struct Resize {
  static std::optional<Resize> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Resize&) const = default;

  /// False where only a method is given, which may still change the type.
  [[nodiscard]] bool resamples() const;

  Geometry geometry;
  SizeRules rules;
  /// At most one of these two.
  std::vector<double> roi;
  std::vector<double> box;
  /// A profile, or else `native` holds.
  std::string like;
  Native native;
  std::vector<double> fill;
};

struct Crop {
  static constexpr std::string_view flag = "crop";
  static std::optional<Crop> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Crop&) const = default;

  Area area;
  std::optional<Anchor> anchor;
  /// Without it, that of the library of `like`.
  std::optional<CropRounding> rounding;
  std::optional<SizeRounding> size_rounding;
  std::string like;
  std::vector<double> fill;
  /// Gives the size in place of `area`.
  std::optional<SizeRule> rule;
};

/// To the area, then by the border, then up to the multiple.
struct Pad {
  static constexpr std::string_view flag = "pad";
  static std::optional<Pad> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Pad&) const = default;

  std::optional<Area> area;
  /// Left, top, right and bottom, or empty.
  std::vector<std::int64_t> border;
  std::optional<std::int64_t> multiple;
  std::optional<Anchor> anchor;
  std::optional<PadMode> mode;
  std::optional<SizeRounding> size_rounding;
  std::vector<double> fill;
  /// Gives the size in place of `area`.
  std::optional<SizeRule> rule;
  std::optional<CropRounding> rounding;
};

/// Each tile goes through all later steps, and the results are stacked.
struct Tile {
  static constexpr std::string_view flag = "tiles";
  static std::optional<Tile> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Tile&) const = default;

  TileRule rule;
  /// How the picture is resized for the canvas and the overview. It has no geometry.
  Resize method;
};

struct Normalize {
  static constexpr std::string_view flag = "divide";
  static std::optional<Normalize> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Normalize&) const = default;

  std::optional<double> divide;
  std::vector<double> mean;
  std::vector<double> std;
};

struct Clamp {
  static constexpr std::string_view flag = "clamp";
  static std::optional<Clamp> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Clamp&) const = default;

  double lowest = 0;
  double highest = 0;
};

/// Sets the type, keeping either the values or, for a depth, the range from black to white.
struct Retype {
  static constexpr std::string_view flag = "dtype";
  static std::optional<Retype> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Retype&) const = default;

  DType dtype = DType::uint8;
  bool is_depth = false;
  bool truncates = false;
};

struct Arrange {
  static constexpr std::string_view flag = "out-layout";
  static std::optional<Arrange> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Arrange&) const = default;

  /// Empty ends a group that made grey, and turns HWC into HW.
  std::string layout;
};

struct Patch {
  static constexpr std::string_view flag = "patches";
  static std::optional<Patch> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Patch&) const = default;

  PatchRule rule;
};

/// They describe the end result, wherever this step stands.
struct Outputs {
  static constexpr std::string_view flag = "outputs";
  static std::optional<Outputs> from(const Request& group);
  void to(Request& group) const;
  bool operator==(const Outputs&) const = default;

  std::vector<NamedOutput> list;
};

/// The flag that an error of the step is laid to, unless it names another.
template <class Kind>
std::string_view flag_of(const Kind& /*kind*/) {
  return Kind::flag;
}
std::string_view flag_of(const Resize& resize);

/// Every kind, in the order that they run in within a group.
using Any = std::variant<Recolor, Cast, Mirror, Turn, Resize, Crop, Pad, Tile, Normalize, Clamp,
                         Retype, Arrange, Patch, Outputs>;

}  // namespace halfpixel::step
