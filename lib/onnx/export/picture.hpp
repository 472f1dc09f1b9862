// The value between two steps of a graph, and the steps that depend on its size.
#pragma once

#include <optional>
#include <vector>

#include "onnx/arithmetic/resize.hpp"
#include "onnx/export/coordinates.hpp"
#include "onnx/graph/listing.hpp"
#include "pipeline/formulas/sides.hpp"
#include "pipeline/pipeline.hpp"
#include "plan/value.hpp"

namespace halfpixel::graph {

using Lengths = formula::Sides<Int>;

struct Picture {
  /// The same steps on an input of some one size. They settle all but the lengths: the type, the
  /// layout, the levels of a fill.
  Value imagined;
  Expr pixels;
  /// It outlasts the axes, which patches take apart.
  Lengths size;
  Coordinates coordinates;
  /// The last step, if it was a resize, of which a crop then needs only its part.
  std::optional<AnySizeResize> fresh_resize;

  // As in `Value` and `Facts`.
  std::optional<Lengths> resized_from;
  Lengths input = size;
  Lengths resized = size;
  /// Where the picture lies within its padding, and its size there.
  std::optional<std::pair<Lengths, Lengths>> content{{{0, 0}, size}};
  bool is_padded = false;

  [[nodiscard]] bool has_known_size() const { return size.width.known() && size.height.known(); }
};

/// As `formula::required`. The graph fails, with an index out of bounds, where `resize` refuses.
template <class T, class... Parts>
Sym<T> required(const Sym<T>& value, const Bool& condition, const Parts&... /*message*/) {
  if (condition.known() == 1) return value;
  return Sym<T>(operation("Gather", {vector_of({value}), Int(!condition)}, {}, value.dtype(), {}));
}

// These leave `imagined` as it is.

// resizing.cpp
/// The flag, if any, that has no formula for every size.
std::string_view flag_for_one_size(const Picture& picture, const step::Resize& resize);
/// Throws for such a flag.
AnySizeResize resize_of(const Picture& picture, const step::Resize& resize);
/// `pixels` are its result.
void add_resize(Picture& picture, const AnySizeResize& resize, Expr pixels);
Expr whole_result(const AnySizeResize& resize, const Target& target);

// framing.cpp
void add_step(Picture& picture, const step::Mirror& mirror);
void add_step(Picture& picture, const step::Turn& turn);
void add_step(Picture& picture, const step::Crop& crop, const Target& target);
void add_step(Picture& picture, const step::Pad& pad);

// patches.cpp
void add_step(Picture& picture, const step::Patch& patch);
/// Columns and rows.
Lengths patch_grid(const Picture& picture, const PatchRule& rule);
/// Adds or drops axes of length 1 at the front.
Expr with_leading_axes(const Expr& x, int rank);

// further_outputs.cpp
/// What an output holds at any size, in the type and rank that it has when it is `imagined`.
Expr further_output(const Picture& picture, const Pipeline& pipeline, const NamedOutput& output,
                    const Constant& imagined);
Expr constant_output(const Constant& output);

}  // namespace halfpixel::graph
