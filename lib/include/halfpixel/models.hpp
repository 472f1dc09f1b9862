// A model's own preprocessing as a request. Link halfpixel::models for these.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "halfpixel/identify.hpp"
#include "halfpixel/request.hpp"

namespace halfpixel {

/// What a Hugging Face image processor does to an RGB picture in HWC. `path` is a model's folder or
/// its processor file. `flags`, such as {{"like", "pillow"}}, take the place of the file's own.
/// Throws Error for a class or a setting that is not reproduced.
Request preprocessor_request(const std::filesystem::path& path,
                             const std::map<std::string, std::string>& flags = {});

/// The same for NAME[,key=value...], such as "ultralytics,size=320"; docs/presets.md lists them.
Request preset_request(const std::string& preset,
                       const std::map<std::string, std::string>& flags = {});

/// The presets and processors that could give an output of this shape, for
/// `IdentifyOptions::known`.
std::vector<KnownSteps> known_steps(const Shape& output);

}  // namespace halfpixel
