// Hugging Face image-processor files, as options of a request.
#pragma once

#include <filesystem>

#include "pipeline/text.hpp"

namespace halfpixel {

/// The options that reproduce a preprocessor_config.json, or a folder that holds one, with `given`
/// in place of the file's. A given `like` that names no mode gets the file's filter.
/// Throws Error for a setting that is not implemented.
OptionValues with_preprocessor(const std::filesystem::path& path, OptionValues given);

}  // namespace halfpixel
