#pragma once

#include "analysis/identify/scenes.hpp"

namespace halfpixel::diagnosis {

/// Sets a scene's three excerpts.
void pick_excerpts(Scene& scene);

/// A grid of so many lines each way, through high contrasts that are clear of the edges.
Excerpt inner_excerpt(const Scene& scene, int count);

}  // namespace halfpixel::diagnosis
