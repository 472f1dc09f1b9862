#pragma once

#include "halfpixel/mapping.hpp"

namespace halfpixel {

struct Recipe;

Mapping mapping_of(const Recipe& recipe);

/// `first`, and then `second`.
Mapping compose(const Mapping& first, const Mapping& second);

}  // namespace halfpixel
