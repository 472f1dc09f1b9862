// What a Route knows of each axis. route_steps.cpp finds it, and route_masks.cpp makes plans of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "halfpixel/route.hpp"

namespace halfpixel {

/// The letters of the axes 0, 1 and 2 here.
inline constexpr std::string_view route_letters = "WHD";

/// The part of an axis between two cuts. Where nothing cuts, it has no end: a resize that is not
/// centred moves the picture's edge by a part of a pixel, and still loses none of it.
struct Interval {
  static constexpr double endless = std::numeric_limits<double>::infinity();

  double low = -endless;
  double high = endless;

  [[nodiscard]] Interval within(Interval other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  [[nodiscard]] Interval within(std::int64_t length) const {
    return within({0, static_cast<double>(length)});
  }
  [[nodiscard]] Interval through(Affine map) const {
    const auto moved = [&](double end) {
      if (std::isinf(end)) return map.scale < 0 ? -end : end;
      // A cut between two pixels should stay exactly there.
      const double whole = std::round(map(end));
      return std::abs(map(end) - whole) < 1e-9 ? whole : map(end);
    };
    return map.scale < 0 ? Interval{moved(high), moved(low)} : Interval{moved(low), moved(high)};
  }
};

inline Affine along(const Mapping::Axes& axes, int axis) {
  return std::array{axes.x, axes.y, axes.z}[axis];
}

struct Route::State {
  struct InputAxis {
    std::int64_t length = 1;
    Interval kept;
  };
  struct OutputAxis {
    /// The input's pixel for each one of a mask, or `Gather::outside`.
    std::vector<std::int32_t> picks{0};
    Interval content;
  };

  /// For Python, which pickles a route by its state.
  static const State& of(const Route& route) { return *route.state_; }
  [[nodiscard]] Route route() && { return Route(std::move(*this)); }

  /// The output's axis that an input's axis becomes, and the reverse.
  [[nodiscard]] int partner(int axis) const {
    return mapping.forward.swaps_xy && axis < 2 ? 1 - axis : axis;
  }
  [[nodiscard]] std::int64_t output_length(int axis) const {
    return std::ssize(output[axis].picks);
  }

  bool has_depth = false;
  Mapping mapping;
  std::array<InputAxis, 3> input;
  std::array<OutputAxis, 3> output;
};

/// The pixel that holds a coordinate. One on an edge, give or take rounding, goes to the later.
inline std::int64_t pixel_at(double coordinate) {
  return static_cast<std::int64_t>(std::floor(std::clamp(coordinate, -0x1p40, 0x1p40) + 1e-9));
}

Route::State route_of(const Request& request, const TensorType& input);
Route::State compose(const Route::State& first, const Route::State& second);

}  // namespace halfpixel
