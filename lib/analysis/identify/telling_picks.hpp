#pragma once

#include "analysis/identify/scenes.hpp"

namespace halfpixel::diagnosis {

/// Sets a scene's three excerpts.
void pick_excerpts(Scene& scene);

}  // namespace halfpixel::diagnosis
