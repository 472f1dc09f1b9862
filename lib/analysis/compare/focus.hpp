// The one resize of a request that a comparison is about: its first.
#pragma once

#include "pipeline/pipeline.hpp"

namespace halfpixel::compare {

struct Focus {
  /// The steps that lead up to it, which are run once for all contenders.
  Pipeline before;
  /// One group, with what is said of the request's input.
  Request resize;
  /// Some follow it, other than a change of layout.
  bool has_steps_after = false;
};

Focus focus_of(const Request& request);

/// The part of that resize which every contender shares.
Request shared_geometry(const Request& request);

}  // namespace halfpixel::compare
