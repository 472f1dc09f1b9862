// Which of cv::resize's paths a call takes, and how those of bytes round. Exported graphs ask too.
#pragma once

#include "profiles/opencv_taps.hpp"

namespace halfpixel::opencv {

inline constexpr int weight_bits = 11;

/// A linear pass's 22 bits go in three cuts: 4 from each row's sum, 16 from each product, then 2.
inline constexpr Arithmetic linear_across = fixed_point(4, DType::int16, Rounding::floor);
inline constexpr Arithmetic linear_down{
    Precision::int32, Sum::high_halves, {DType::uint8, Rounding::half_up}, 2};

/// Longer filters keep all of them to the end, in scalar code.
inline constexpr Arithmetic long_across = fixed_point(0, DType::int32);
inline constexpr Arithmetic long_down = fixed_point(2 * weight_bits, DType::uint8);

/// Added before rounding half to even, it makes the quarters of an exact half round up.
inline constexpr double half_up_offset = 0.125;

inline bool has_usual_channels(std::int64_t channels) { return channels != 2 && channels <= 4; }

/// How many samples of a row fill whole vectors: every build's vertical pass has eight lanes.
template <class Whole>
Whole vector_body(const Whole& row) {
  return row - (row % 8);
}

template <class Whole>
auto halves(const BasicAxis<Whole>& x, const BasicAxis<Whole>& y) {
  return x.whole_step() == 2 && y.whole_step() == 2;
}

/// The Python binding's limit.
inline void check_channels(const Call& call) {
  const std::string& version = call.profile().value("version");
  if (const int most = version.starts_with('4') ? 512 : 128; call.channels() > most)
    call.refuse(version, " takes at most ", most, " channels, not ", call.channels());
}

}  // namespace halfpixel::opencv
