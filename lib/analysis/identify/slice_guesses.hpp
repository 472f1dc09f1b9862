// Crops that people write as slices, each end of which follows the picture's size in its own way.
#pragma once

#include "analysis/identify/framings.hpp"

namespace halfpixel::diagnosis {

/// Those that show what the outputs were measured to show.
std::vector<Framing> guess_slices(std::span<const Sighting> sightings);

}  // namespace halfpixel::diagnosis
