// A volume's rows are planes, of which a few may be more than the cache holds. Its steps then run
// on one band of lines at a time, through all the planes.
#pragma once

#include "engine/stage.hpp"

namespace halfpixel {

struct Band {
  StagePtr stage;
  /// The lines that it reads and makes.
  Span input;
  Span output;
};

/// Stages whose rows lie along `axis`, with the lines along the next. Empty if there are none.
std::vector<Band> bands_of(std::span<const Step> steps, const TensorType& input, int axis);

/// Null unless the rows along `axis` are large planes.
StagePtr make_banded_stage(std::span<const Step> steps, const TensorType& input, int axis);

}  // namespace halfpixel
