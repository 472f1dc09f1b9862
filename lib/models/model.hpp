// A model's preprocessing as flags, and the user's own flags in their place. Presets and processor
// files both come down to this.
#pragma once

#include <vector>

#include "pipeline/text.hpp"

namespace halfpixel {

/// Groups of flags, as between `--then`.
using ModelSteps = std::vector<OptionValues>;

/// Adds flags that run after all that is there: to the last group where its order allows that.
/// Returns the group that they went to.
OptionValues& append_flags(ModelSteps& steps, OptionValues flags);

bool has_geometry(const OptionValues& flags);

/// The model's steps, with each given flag in the place of the model's, or else where one group
/// would run it. A geometry replaces the whole of the first resize's, and a method every group's.
RequestText with_overrides(ModelSteps steps, const RequestText& given);

}  // namespace halfpixel
