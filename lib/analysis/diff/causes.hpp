// The detectors. Each declines unless its evidence is strong, and otherwise returns its finding
// with the sides as they are once that is undone. diagnose.cpp puts them in order and gives out
// shares.
#pragma once

#include <optional>

#include "analysis/diff/sides.hpp"
#include "analysis/diff/texture.hpp"
#include "halfpixel/diff.hpp"

namespace halfpixel::causes {

struct Correction {
  Finding finding;
  Sides undone;
};

// shift.cpp

struct ShiftFit {
  Motion motion;
  /// The share of the coarse difference that it accounts for, blur and levels aside.
  double explained = 0;
  /// Its evidence is strong enough to name it.
  bool is_sure = false;
  /// `other`, where a slight rotation fits far better than any shift.
  std::optional<Finding> turn;
};

/// With `any_levels`, it allows for another range and another order of channels.
ShiftFit fit_shift(const Sides& sides, bool any_levels);
Finding shift_finding(const Motion& motion);

// framing.cpp

/// Roughly, a motion of up to a third of a picture. The sides are standardised.
std::optional<Motion> find_framing(const Sides& sides);

// colours.cpp

/// `other`, where one side is grey or in another colour space.
std::optional<Finding> find_mixed_colours(const Sides& sides);
/// `other`, where the sides have the same luma.
std::optional<Finding> find_chroma_loss(const Sides& sides);

// value_causes.cpp

std::optional<Correction> find_channel_order(const Sides& sides);

/// Each channel of B is exactly a straight line of one of A's, so nothing has moved.
bool lies_in_place(const Sides& sides);

struct LevelFit {
  std::optional<Correction> range;
  /// A tone curve, which is not undone.
  std::optional<Finding> curve;
};
LevelFit fit_levels(const Sides& sides);

// softness.cpp

/// `antialias` or `filter`, or `other` where one side has noise of its own. Compression takes fine
/// detail away too, so beside it only a blur of the coarse picture counts.
std::optional<Finding> find_softness(const Sides& sides, const Texture& texture,
                                     bool is_compressed);

// compression.cpp

/// `other`, where one side alone has been through JPEG since it was resized.
std::optional<Finding> find_compression(const Sides& sides);

// local_causes.cpp

/// How far apart two values may be.
struct Tolerances {
  /// Float accuracy.
  double exact = 0;
  double surely_rounding = 0;
  /// Two passes may each round, and float32 coordinates are coarse on long axes.
  double perhaps_rounding = 0;
};

/// What a look at every element shows, under a motion that is whole.
struct Remainder {
  /// Nothing where the sides are equal; `rounding`, `border`, or `other` for a few lines or places.
  std::optional<Finding> finding;
  /// The differences are neither small nor local.
  bool is_widespread = false;
  /// The finding rests on a few values that are over a level apart, as a faint filter leaves too.
  bool may_be_softness = false;
  /// The mean |b - a|, with none counted as more than A's spread.
  double size = 0;
};
Remainder survey(const Sides& sides, const Tolerances& tolerances);

struct SizedFinding {
  Finding finding;
  /// As for a `Remainder`.
  double size = 0;
};
/// A border that stands out even from a difference that is everywhere.
std::optional<SizedFinding> find_loud_border(const Sides& sides, const Tolerances& tolerances);

Finding rounding_finding(double largest);
/// "--atol X", with X a round number at or above the difference.
std::string accepting_flag(double difference);

}  // namespace halfpixel::causes
