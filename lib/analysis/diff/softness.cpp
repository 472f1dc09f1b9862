// Tells antialiasing from another filter, from noise, and from the mark that a shift leaves. No one
// figure of a texture does, so a small network weighs them all. `scripts/bench softness` fits it.
#include <algorithm>

#include "analysis/diff/causes.hpp"
#include "analysis/diff/softness_weights.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

/// In the order of the network's outputs.
enum class Softness : std::uint8_t { none, antialias, filter, noise };

/// Each row of `weights` is a bias, then a weight for each input.
Samples weighed_sums(const Samples& inputs, std::span<const float> weights) {
  Samples sums;
  for (auto weight = weights.begin(); weight != weights.end();) {
    double sum = *weight++;
    for (const double input : inputs) sum += input * *weight++;
    sums.push_back(sum);
  }
  return sums;
}

Samples rectified(Samples sums) {
  for (double& sum : sums) sum = std::max(sum, 0.0);
  return sums;
}

Softness softness_of(Samples figures) {
  namespace fitted = softness_weights;
  // Figures that were just added have to be measured before they can be fitted to.
  if (figures.size() != fitted::centres.size()) return Softness::none;
  for (std::size_t k = 0; k < figures.size(); ++k) {
    figures[k] = std::clamp((figures[k] - fitted::centres[k]) / fitted::spreads[k], -4.0, 4.0);
  }
  const Samples first = rectified(weighed_sums(figures, fitted::first));
  const Samples second = rectified(weighed_sums(first, fitted::second));
  const Samples scores = weighed_sums(second, fitted::outputs);
  return static_cast<Softness>(std::ranges::max_element(scores) - scores.begin());
}

/// Whether whole columns repeat on one side only, as after enlarging by nearest.
bool repeats_columns(Sides sides, bool in_a) {
  sides.motion = {};
  const std::vector<BlockPair> tiles = sides.tiles(0, 0);
  const Triple size = tiles[0].a.size;
  // For each column of each column of tiles, whether it differs from the one before: here, there.
  std::vector<std::array<bool, 2>> changes(sides.cells()[2] * size[2]);
  for (std::size_t k = 0; k < tiles.size(); ++k) {
    const Samples& own = (in_a ? tiles[k].a : tiles[k].b).values;
    const Samples& other = (in_a ? tiles[k].b : tiles[k].a).values;
    for (std::int64_t at = 1; at < std::ssize(own); ++at) {
      if (at % size[2] == 0) continue;
      auto& [here, there] = changes[(sides.spots()[k].cell[2] * size[2]) + (at % size[2])];
      here = here || own[at] != own[at - 1];
      there = there || other[at] != other[at - 1];
    }
  }
  const auto repeated = std::ranges::count(changes, std::array{false, true});
  return size[1] >= 6 && 8 * repeated > std::ssize(changes);
}

}  // namespace

std::optional<Finding> find_softness(const Sides& sides, const Texture& texture,
                                     bool is_compressed) {
  if (is_compressed && texture.blur < 0.06) return {};
  const std::string_view softer = texture.b_is_softer ? "B" : "A";
  const std::string_view sharper = texture.b_is_softer ? "A" : "B";
  if (texture.ratio > 1.1 && repeats_columns(sides, texture.b_is_softer)) {
    return Finding{
        Cause::filter,
        concat(sharper, " repeats whole pixels, as nearest does, and ", softer, " interpolates."),
        "Give both sides the same mode."};
  }
  // Any detail "predicts" the difference from something unrelated, by being taken away.
  if (texture.excess > 0.05 && texture.blur < -0.2 && texture.ratio < 1.5) return {};
  switch (softness_of(texture.figures)) {
    case Softness::none: return {};
    case Softness::noise:
      return Finding{
          Cause::other,
          concat(sharper, " has fine detail that owes nothing to the picture, like noise."),
          "Check for dithering, augmentation, or lossy compression of one side."};
    case Softness::antialias:
      return Finding{
          Cause::antialias,
          concat(softer, " is antialiased and ", sharper, " is not: ", softer, " is smoother, and ",
                 sharper, " keeps fine detail that turns to jagged edges and moire."),
          "Turn antialiasing on, or off, for both. Pillow always applies it; OpenCV's linear and "
          "cubic never do; PyTorch, TensorFlow and ONNX have an antialias option."};
    case Softness::filter: break;
  }
  if (texture.blur > 0.3 || texture.ratio > 4) {
    return Finding{Cause::filter, concat(softer, " is blurred, or ", sharper, " is sharpened."),
                   "Look for a blur, a sharpening, or a resize to a smaller size and back."};
  }
  return Finding{
      Cause::filter, concat(softer, " is softer than ", sharper, ", as from another filter."),
      "Compare the filters: bilinear or bicubic, and the cubic's coefficient. When "
      "shrinking by less than half, or on a very smooth picture, antialiasing looks the same."};
}

}  // namespace halfpixel::causes
