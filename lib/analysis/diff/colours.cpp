// Differences between the three colours of a pixel, which would pass for a range or a filter.
#include <algorithm>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

using Colours = std::array<Samples, 3>;

/// Of A and of B, at the same places. Empty unless there are three channels.
std::array<Colours, 2> colours_of(const Sides& sides) {
  std::array<Colours, 2> colours;
  if (sides.channels() != 3) return colours;
  const Sides few = sides.thinned();
  for (int channel = 0; channel < 3; ++channel) {
    for (const BlockPair& tile : few.tiles(channel, 0)) {
      tile.for_each_inside({3, 3, 3}, [&](std::int64_t offset, const Triple&) {
        colours[0][channel].push_back(tile.a.values[offset]);
        colours[1][channel].push_back(tile.b.values[offset]);
      });
    }
  }
  return colours;
}

constexpr std::size_t fewest_colours = 100;

/// Whether all channels of `from` together give those of `to` far better than any one of them does.
bool is_mixed_from(const Colours& from, const Colours& to) {
  double variance = 0;
  double left_by_one = 0;
  double left_by_all = 0;
  for (const Samples& target : to) {
    std::array<PairStatistics, 3> pairs;
    double best = 0;
    for (int k = 0; k < 3; ++k) {
      pairs[k] = statistics_of(from[k], target);
      best = std::max(best, std::abs(pairs[k].correlation()));
    }
    LeastSquares<3> mixture;
    for (std::size_t at = 0; at < target.size(); ++at) {
      const auto term = [&](int k) { return from[k][at] - pairs[k].mean_a; };
      mixture.add({term(0), term(1), term(2)}, target[at] - pairs[0].mean_b);
    }
    variance += mixture.energy();
    left_by_one += mixture.energy() * (1 - (best * best));
    left_by_all += mixture.solve().residual;
  }
  return left_by_all < std::min(0.1 * left_by_one, 0.01 * variance) &&
         left_by_one > 1e-3 * variance;
}

/// The channels' parts of the luma must cancel. It is not enough that they are small, as they are
/// where only blue differs because the others are blown out.
bool keeps_luma(const Colours& a, const Colours& b, const std::array<double, 3>& weights,
                double quantum) {
  double differing = 0;
  double as_bright = 0;
  double luma_detail = 0;
  double all_detail = 0;
  for (std::size_t at = 1; at < a[0].size(); ++at) {
    // The change of luma from A's colour here to another, and the sizes of its parts added up.
    const auto change_to = [&](const Colours& other, std::size_t place) {
      double luma = 0;
      double parts = 0;
      for (int k = 0; k < 3; ++k) {
        const double part = weights[k] * (other[k][place] - a[k][at]);
        luma += part;
        parts += std::abs(part);
      }
      return std::pair(std::abs(luma), parts);
    };
    const auto [luma, parts] = change_to(b, at);
    if (!(parts > 1.5 * quantum)) continue;
    ++differing;
    as_bright += luma < quantum ? 1 : 0;
    const auto [luma_nearby, parts_nearby] = change_to(a, at - 1);
    luma_detail += luma_nearby;
    all_detail += parts_nearby;
  }
  // At edges between colours of one brightness, any filter keeps the luma.
  return 50 * differing > static_cast<double>(a[0].size()) && as_bright > 0.85 * differing &&
         luma_detail > 0.4 * all_detail;
}

}  // namespace

std::optional<Finding> find_mixed_colours(const Sides& sides) {
  if (sides.keeps_means()) return {};
  const auto [a, b] = colours_of(sides);
  if (a[0].size() < fewest_colours) return {};
  const bool b_is_mixed = is_mixed_from(a, b);
  if (!b_is_mixed && !is_mixed_from(b, a)) return {};
  return Finding{Cause::other,
                 concat("Each channel of ", b_is_mixed ? "B" : "A", " is a mixture of those of ",
                        b_is_mixed ? "A" : "B", "."),
                 "Check whether one side is grey, is in another colour space such as YCbCr, or was "
                 "decoded with another colour matrix."};
}

std::optional<Finding> find_chroma_loss(const Sides& sides) {
  // Undoing a fractional shift never leaves the luma equal, except in a picture without any.
  if (!sides.motion.is_whole()) return {};
  const auto [a, b] = colours_of(sides);
  if (a[0].size() < fewest_colours) return {};
  if (!keeps_luma(a, b, {0.299, 0.587, 0.114}, sides.quantum()) &&
      !keeps_luma(a, b, {0.114, 0.587, 0.299}, sides.quantum())) {
    return {};
  }
  return Finding{Cause::other, "The brightness agrees, and only the colours differ.",
                 "Check whether one side went through YUV 4:2:0, as video does, or whether the "
                 "decoders enlarge the chroma differently."};
}

}  // namespace halfpixel::causes
