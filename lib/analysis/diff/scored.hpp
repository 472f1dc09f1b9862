// What the figures of a diff are taken on.
#pragma once

#include <array>
#include <optional>

#include "analysis/diff/arrangement.hpp"
#include "analysis/measure/planes.hpp"

namespace halfpixel {

/// A, and B in A's shape, without the border that is left out.
class Scored {
 public:
  /// The arrays must outlive it. Throws Error if the options do not fit A.
  Scored(const View& first, const View& second, const DiffOptions& options);

  /// Otherwise `a` and `b` are the arrays as they were given.
  bool is_lined_up = false;
  View a;
  View b;
  std::string layout;
  /// The pixels that were left out along each edge.
  std::int64_t border = 0;
  /// Set where B had another shape.
  std::optional<Arranged> arranged;

  /// The two sides, or their Y if that was asked for.
  [[nodiscard]] View figures_a() const { return luma_ ? luma_->at(0).view() : a; }
  [[nodiscard]] View figures_b() const { return luma_ ? luma_->at(1).view() : b; }

 private:
  std::optional<std::array<Tensor, 2>> luma_;
};

/// The level of white in a picture: 255, 65535, or 1.
double white_level_of(const Planes& planes);

Diff diff(const Scored& scored, const DiffOptions& options);

}  // namespace halfpixel
