#pragma once

#include "analysis/identify/scenes.hpp"
#include "analysis/identify/verifier.hpp"

namespace halfpixel::diagnosis {

struct NamedMatch {
  const KnownSteps* known = nullptr;
  const Reading* reading = nullptr;
  /// Its request with the `overrides`, which are the layouts of the pairs.
  Request request;
  Request overrides;
  double max_abs = 0;
};

/// Those of `options.known` that are exact on a reading with these scenes.
std::vector<NamedMatch> match_known(const Reading& reading, std::span<const Scene> scenes,
                                    const IdentifyOptions& options, Verifier& verifier);

}  // namespace halfpixel::diagnosis
