// Outputs that stack tiles. The first tile shows the method and the levels, and their count the
// rule.
#pragma once

#include "analysis/identify/example.hpp"
#include "analysis/identify/framings.hpp"

namespace halfpixel::diagnosis {

/// With each output's first tile in its place. Nothing unless the outputs could be stacks.
std::optional<Reading> first_tiles(const Reading& reading);

/// The rules, at their usual settings, that give each pair its count of tiles.
std::vector<Framing> guess_tiles(std::span<const Sighting> sightings, int batch_axes);

}  // namespace halfpixel::diagnosis
