// How two arrays differ, and why. docs/comparing.md defines each figure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

struct DiffOptions {
  /// Two elements match if |b - a| <= atol + rtol * |a|. NaN matches NaN.
  double atol = 0;
  double rtol = 0;
  /// The axis letters of A. Empty guesses them from its shape.
  std::string layout;
  /// Pixels to leave out along each edge.
  std::int64_t crop_border = 0;
  /// Takes the figures on the studio-range Y of RGB, as papers on super-resolution do.
  bool y_channel = false;
};

/// Pairs with a NaN or an infinity count as mismatched, or not, and stay out of the other figures.
struct Errors {
  double max_abs = 0;
  double mean_abs = 0;
  /// The mean of b - a.
  double bias = 0;
  std::int64_t mismatched = 0;
};

struct Metrics : Errors {
  std::int64_t elements = 0;
  /// Those of the mismatched pairs that hold a NaN or an infinity.
  std::int64_t not_finite = 0;
  /// The span of values that PSNR and SSIM assume.
  double data_range = 1;
  /// Infinite for equal arrays.
  double psnr = 0;
  /// Absent where a side is shorter than its 7x7 window.
  std::optional<double> ssim;
  /// The index in A of the worst element, and its two values.
  Shape worst;
  double worst_a = 0;
  double worst_b = 0;
  std::vector<Errors> channels;
};

/// How far B's content lies right of, below and behind A's, in pixels and slices. All zero if none
/// is found.
struct Shift {
  /// At the centre.
  double x = 0;
  double y = 0;
  /// How much more it is at the last column, or row, than at the first.
  double x_growth = 0;
  double y_growth = 0;
  /// The share, from 0 to 1, of the coarse difference that it accounts for.
  double explained = 0;
  /// Along a volume's slices.
  double z = 0;
  double z_growth = 0;
};

enum class Cause : std::uint8_t {
  identical,
  rounding,
  shift,
  border,
  antialias,
  channel_order,
  range,
  layout,
  other,
  filter,
  /// Two scans lie on different grids, which only their files tell.
  grid,
};

std::string_view name_of(Cause cause);

struct Finding {
  Cause cause = Cause::other;
  /// Plain sentences about "A" and "B".
  std::string explanation;
  /// The usual remedy. May be empty.
  std::string fix;
  /// Its part of the difference, from 0 to 1.
  double share = 1;
};

struct Diff {
  /// The shapes are the same and every element matches.
  bool equal = false;
  /// After B's axes are put in A's order. Absent if no order gives the same shape.
  std::optional<Metrics> metrics;
  Shift shift;
  /// The first of the causes, with the sentences of them all.
  Finding finding;
  /// Every cause that is found, the largest first. Never empty.
  std::vector<Finding> causes;
};

/// Takes any two shapes and types.
Diff diff(const View& a, const View& b, const DiffOptions& options = {});

/// The figures alone, for whole views of one shape and any two types.
Metrics measure(const View& a, const View& b, const DiffOptions& options = {});

}  // namespace halfpixel
