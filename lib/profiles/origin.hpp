// For frameworks that work out positions in the world, where the origin decides their last bits.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace halfpixel {

/// Whether it names a profile that takes an origin, and gives none.
bool lacks_origin(const std::string& like);

/// `like`, with an input's origin if it lacks one. That is along X, Y and Z, or empty.
std::string at_origin(const std::string& like, std::span<const double> origin,
                      std::string_view layout);

/// `like`, with an oblique input's tilt if it takes one and gives none.
std::string at_tilt(const std::string& like, double tilt);

}  // namespace halfpixel
