// The crops and pads that are worth holding against the measurements.
#pragma once

#include "analysis/identify/framings.hpp"

namespace halfpixel::diagnosis {

/// Before a resize that gives the output's size.
std::vector<Framing> guess_heads(std::span<const Sighting> sightings);

/// After one, which left the first pair as `resized`. Only `anywhere` do they have offsets.
std::vector<Framing> guess_tails(std::span<const Sighting> sightings, const Placement& resized,
                                 bool anywhere);

}  // namespace halfpixel::diagnosis
