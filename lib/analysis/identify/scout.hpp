// Ranks scenes by how well a plain filter at a few pixels predicts the output.
#pragma once

#include "analysis/identify/scenes.hpp"

namespace halfpixel::diagnosis {

struct ScoutedScene {
  Scene scene;
  /// The share of the output's variance that the scout leaves unexplained.
  double unexplained = 1;
};

/// The few scenes that deserve a full search, best first. A `smooth` pair finds the neighbourhood
/// and a `rough` one the pixel; they may be the same.
std::vector<ScoutedScene> scout(const std::vector<Scene>& whole, const ResizePair& smooth,
                                const ResizePair& rough, const IdentifyOptions& options);

}  // namespace halfpixel::diagnosis
