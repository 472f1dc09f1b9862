// The rules for sizes that could lie behind some lengths, and how seldom people write each.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "pipeline/steps.hpp"

namespace halfpixel::diagnosis {

/// Oddness adds up over a pipeline's parts. One more means about half as often seen.
double oddness_of_length(std::int64_t length);
/// Of a side that is then made a `multiple`, which it mostly is already.
double oddness_of_length(std::int64_t length, std::int64_t multiple);
double oddness_of_size(Size size);

/// Whole numbers beside an estimate, and the round ones within `slack` of it.
std::vector<std::int64_t> lengths_near(double estimate, double slack);

/// What sides are made multiples of. The commonest come first.
inline constexpr auto usual_multiples =
    std::to_array<std::int64_t>({32, 8, 64, 16, 28, 14, 4, 2, 3, 128});
double oddness_of_multiple(std::int64_t multiple);

/// A resize of one pair, whose result is known to within `slack` on each side.
struct SizeEstimate {
  Extent from;
  Extent to;
  Extent slack;
};

struct SizeGuess {
  step::Resize resize;
  double oddness = 0;
};

/// `plain` has no multiples, budgets or models' own rules. `finishing` adds those that follow
/// another resize.
enum class Depth : std::uint8_t { plain, finishing, full };

/// Each fits every estimate. `canvas` is what a crop or a pad then makes of all, or empty.
std::vector<SizeGuess> guess_sizes(std::span<const SizeEstimate> estimates, Size canvas,
                                   Depth depth);

/// The sizes that well-known diffusion models were trained at, as the rule `buckets` takes them.
const std::vector<std::string>& usual_buckets();

/// The same for lengths and factors on any `axes`, from each pair's two shapes.
std::vector<SizeGuess> guess_lengths(std::span<const std::pair<Shape, Shape>> shapes,
                                     const std::vector<int>& axes);

}  // namespace halfpixel::diagnosis
