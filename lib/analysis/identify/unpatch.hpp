#pragma once

#include "analysis/identify/example.hpp"

namespace halfpixel::diagnosis {

/// If the outputs could be lists of RGB patches, the pictures that they make up, in the order and
/// the grid that leave the faintest seams.
std::optional<Reading> unpatched(const Reading& reading);

}  // namespace halfpixel::diagnosis
