// What a profile is asked: a resize with its layout and geometry resolved.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "pipeline/steps.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {

struct CallAxis {
  int axis = 0;
  std::int64_t input = 1;
  /// The length asked for. Under `Call::by_scale`, that of the native rule, which may be 0;
  /// a profile applies its own rule to `scale`.
  std::int64_t output = 1;
  double scale = 1;
  /// The geometry mentions this axis, even if it keeps its length.
  bool named = false;
  /// The voxel size that `--spacing` asks for, if it is not the input's. Otherwise 0.
  double spacing = 0;

  [[nodiscard]] bool changes() const { return output != input || scale != 1 || spacing != 0; }
};

/// The axes of a call that only resizes height and width.
struct Plane {
  CallAxis height;
  CallAxis width;
  int channel_axis = no_axis;
  std::int64_t channels = 1;
};

/// The part of one axis that `--roi` selects, from 0 to 1.
struct RoiAxis {
  int axis = 0;
  double start = 0;
  double end = 1;
};

/// What is known of the array that a step gets.
struct Subject {
  TensorType input;
  /// One of N, T, C, D, H and W for each axis, or empty.
  std::string layout;
  /// As in `Request`.
  bool image = false;
  bool bands = false;
  bool labels = false;
  std::optional<double> missing;
  /// The voxel size along each axis, or 0. Empty if none is known.
  std::vector<double> spacing;

  [[nodiscard]] int axis_of(char letter) const { return axis_in(layout, letter); }
  [[nodiscard]] bool is_spatial(int axis) const;
  [[nodiscard]] std::int64_t channels() const;
  /// Whether the last channel may be taken for alpha.
  [[nodiscard]] bool may_have_alpha() const;
  /// `--fill`, checked: one value, or one for each channel. By default what is missing, or 0.
  [[nodiscard]] std::vector<double> fill_of(const std::vector<double>& given) const;
};

/// Its layout is empty only if the geometry fits none.
struct Call : Subject {
  step::Resize resize;
  /// Absent for native settings.
  std::optional<Profile> like;
  /// The layout is no more than a guess from the axes that a list of lengths or factors changes.
  bool guesses_layout = false;
  /// Every axis of the input.
  std::vector<CallAxis> axes;
  /// `--axes`, counted from the start.
  std::vector<int> listed_axes;
  bool by_scale = false;
  /// `--fit` or `--cover` with no further rule, which a framework may work out in its own way.
  std::optional<Bounds> bounds;
  std::vector<RoiAxis> roi;
  /// A later step makes integers, in which the last bit of a float sum may show.
  bool is_rounded_later = false;

  [[nodiscard]] const Profile& profile() const { return like.value(); }

  /// The D, H and W axes that the layout has. Refuses a call that resizes any other.
  [[nodiscard]] std::vector<CallAxis> spatial() const;
  /// Refuses a call that lacks H or W, or resizes any other axis.
  [[nodiscard]] Plane plane() const;

  [[nodiscard]] std::vector<double> fill() const { return fill_of(resize.fill); }

  void require_dtype(std::initializer_list<DType> taken) const;

  /// Rejects the call in the framework's name. The reason follows it: "torch needs...".
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... reason) const {
    fail(profile().framework().name, " ", reason...);
  }
};

}  // namespace halfpixel
