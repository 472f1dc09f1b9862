// PyTorch's tables for one axis. `Real` is the float type in which its kernel works them out.
#pragma once

#include <cstdint>
#include <optional>

#include "recipe/taps.hpp"

namespace halfpixel {

struct TorchAxis {
  int axis = 0;
  std::int64_t input = 1;
  std::int64_t output = 1;
  /// `scale_factor`, where it drives the coordinates.
  std::optional<double> factor;
  bool align_corners = false;

  [[nodiscard]] bool keeps_length() const { return input == output; }

  /// Source pixels for each output pixel.
  template <class Real>
  [[nodiscard]] Real step() const {
    if (align_corners) {
      return output == 1 ? 0 : static_cast<Real>(input - 1) / static_cast<Real>(output - 1);
    }
    return factor ? static_cast<Real>(1 / *factor)
                  : static_cast<Real>(input) / static_cast<Real>(output);
  }
};

inline double rounded_to_float16(double value) { return from_float16(to_float16(value)); }

enum class TorchFilter : std::uint8_t { linear, cubic, lanczos };

/// Which multiply-adds of a table are fused. It moves samples on long axes by up to 1e-4.
enum class TorchFusing : std::uint8_t {
  none,
  all_but_last,  ///< The position, and the cubic's but for the last.
  all,
};

template <class Real>
struct TorchTaps {
  /// The output's position in the source.
  static Real position(const TorchAxis& axis, std::int64_t output, TorchFusing fusing);

  /// Two or four taps with clamped indices.
  static Taps interpolating(const TorchAxis& axis, TorchFilter filter, TorchFusing fusing);
  /// `antialias=True`: a widened filter, cut at the edges and renormalised.
  static Taps antialiased(const TorchAxis& axis, TorchFilter filter);
};

/// The linear or cubic weights for float16 tensors, which are float16 themselves.
Taps torch_float16_taps(const TorchAxis& axis, TorchFilter filter);

/// `area`: every sample that the output's cell touches, with weight 1.
Taps torch_pooling_taps(const TorchAxis& axis);

/// `inter-area`: overlaps if no axis grows, else the two-tap form that OpenCV enlarges with.
Taps torch_inter_area_taps(const TorchAxis& axis, bool any_axis_grows);

/// The weights of a uint8 pass, which fit int16, and their number of fraction bits.
struct TorchByteTaps {
  Taps taps;
  int bits = 0;
};

/// Adds up the taps that an edge has clamped to one sample, then quantises.
TorchByteTaps torch_byte_taps(Taps taps);

}  // namespace halfpixel
