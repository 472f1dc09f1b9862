// Hugging Face image-processor files, as the steps of a request.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "pipeline/text.hpp"

namespace halfpixel {

/// What `AutoImageProcessor.from_pretrained(path)` does to a picture, with `given` in place of its
/// own flags. A given `like` that names no mode picks the back end, and takes the file's filter.
/// Throws Error for a class or a setting that is not reproduced.
RequestText with_preprocessor(const std::filesystem::path& path, const RequestText& given);

/// The same for a file's content, which has to name its class.
RequestText with_processor_settings(const nlohmann::json& settings, const RequestText& given);

}  // namespace halfpixel
