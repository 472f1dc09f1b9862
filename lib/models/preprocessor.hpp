// Hugging Face image-processor files, as the steps of a request.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "pipeline/text.hpp"

namespace halfpixel {

struct FileModel {
  RequestText text;
  /// Whose way of opening a picture goes with it.
  std::string_view reader;
};

/// What `AutoImageProcessor.from_pretrained(path)` does to a picture, with `given` in place of its
/// own flags. A given `like` that names no mode picks the back end, and takes the file's filter.
/// A timm model's file gives its evaluation transform.
/// Throws Error for a class or a setting that is not reproduced.
FileModel with_preprocessor(const std::filesystem::path& path, const RequestText& given);

/// The same for a file's content, which has to name its class.
RequestText with_processor_settings(const nlohmann::json& settings, const RequestText& given);

}  // namespace halfpixel
