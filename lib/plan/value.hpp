// The value between two steps of a pipeline, and how each kind of step adds to its recipe.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "plan/facts.hpp"
#include "profiles/call.hpp"

namespace halfpixel {

struct Value {
  /// What is known of the values that run from black to `recipe.white`.
  enum class Range : std::uint8_t {
    of_type,  ///< An integer type's own.
    assumed,  ///< Floats are taken to run from 0 to 1.
    stated,   ///< By --divide.
    unknown,  ///< 32- and 64-bit integers.
    lost,     ///< To --mean or --std.
  };

  explicit Value(Subject subject);

  [[nodiscard]] const Shape& shape() const { return recipe.output.shape; }
  [[nodiscard]] DType dtype() const { return recipe.output.dtype; }
  /// As the next step gets it.
  [[nodiscard]] Subject subject() const;
  [[nodiscard]] int axis_of(char letter) const { return axis_in(recipe.output_layout, letter); }

  /// Takes the range to be that of the present type.
  void reset_range();

  /// It holds the layout, the white level and what marks missing samples.
  Recipe recipe;
  bool image;
  bool bands;
  bool labels;
  /// For each axis of the recipe's input, as in `Subject`.
  std::vector<double> input_spacing;
  Range range = Range::of_type;
  /// Black over white: not 0 for signed integers.
  double black_share = 0;
  /// A step of this group gave the array a channel axis, which its --shape does not count.
  bool gained_channels = false;
  /// The channels are in the order blue, green, red.
  bool is_bgr = false;
  /// A step after the present one makes integers.
  bool is_rounded_later = false;
  /// The picture that the last resize was given.
  std::optional<Size> resized_from;
  /// Kept only where `--outputs` or a tile needs them.
  std::optional<Facts> facts;
};

// color.cpp
void add_step(Value& value, const step::Recolor& recolor);
/// Numbers as they are, and a colour as the levels that it has in `subject`, a view of `value`.
std::vector<double> fill_levels(const Value& value, const Subject& subject,
                                const std::vector<double>& fill);

// resizing.cpp
void add_step(Value& value, const step::Resize& resize);

// framing.cpp
void add_step(Value& value, const step::Mirror& mirror);
void add_step(Value& value, const step::Turn& turn);
void add_step(Value& value, const step::Crop& crop);
void add_step(Value& value, const step::Pad& pad);
void add_step(Value& value, const step::Arrange& arrange);

// levels.cpp
void add_step(Value& value, const step::Cast& cast);
void add_step(Value& value, const step::Normalize& normalize);
void add_step(Value& value, const step::Clamp& clamp);
void add_step(Value& value, const step::Retype& retype);

// cutting.cpp
void add_step(Value& value, const step::Patch& patch);
/// `add_rest` adds all later steps to a tile.
void add_tiles(Value& value, const step::Tile& tile, const std::function<void(Value&)>& add_rest);
/// Refuses, in the name of `flag`, a layout without a height.
Size picture_size(const Value& value, std::string_view flag);
/// Adds or drops axes of length 1 at the front, to give `shape`.
void reshape_leading_axes(Value& value, Shape shape);

// named_outputs.cpp
void start_facts(Value& value);
/// After `any` was added.
void update_facts(Value& value, const step::Any& any);
void add_outputs(Value& value, const step::Outputs& outputs);

/// Refuses, in the name of `flag`, values that the type cannot hold.
void check_fit(std::string_view flag, std::span<const double> values, DType dtype);

}  // namespace halfpixel
