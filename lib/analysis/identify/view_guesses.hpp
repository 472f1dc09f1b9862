// Outputs that stack several views of one picture, as for augmentation at test time.
#pragma once

#include "analysis/identify/example.hpp"

namespace halfpixel::diagnosis {

/// The first view of each output, if the others are flips, turns or copies of it, or could be the
/// rest of five or ten crops.
std::optional<Reading> first_views(const Reading& reading, bool has_channels);

}  // namespace halfpixel::diagnosis
