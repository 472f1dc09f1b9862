// Scans that were resampled to a voxel size, which gives each of them lengths of its own.
#pragma once

#include "halfpixel/identify.hpp"

namespace halfpixel::diagnosis {

struct SpacingMatch {
  /// Without what the files say of themselves.
  Request request;
  double max_abs = 0;
};

/// The plainest methods that are exact at the first of `options.spacings` that has any.
std::vector<SpacingMatch> match_by_spacing(std::span<const ResizePair> pairs,
                                           const IdentifyOptions& options);

/// The same at the outputs' shape, for the methods whose result depends on the input's grid.
std::vector<SpacingMatch> match_by_grid(std::span<const ResizePair> pairs,
                                        const IdentifyOptions& options);

}  // namespace halfpixel::diagnosis
