// What the guard needs to know of a run of `resize` or `batch`.
#pragma once

#include <vector>

#include "batch/resume.hpp"
#include "files/guard.hpp"

namespace halfpixel::batch {

/// Tells the guard of every file that the work reads.
void add_inputs(files::Guard& guard, const Work& work);

/// Refuses an output that is also an input, or that is written twice. `manifest` may be empty.
void check_places(const files::Guard& guard, const Work& work, const std::string& manifest);

/// Refuses to replace a COCO file or a list of classes that looks like an original. Any shard may
/// write those, so this takes the work of them all.
void check_shared_files(const files::Guard& guard, const Work& work);

/// Refuses to replace an output that looks like an original. `manifest` may be null.
void check_originals(const files::Guard& guard, const Work& work, const std::vector<Need>& needs,
                     const Manifest* manifest, int threads);

}  // namespace halfpixel::batch
