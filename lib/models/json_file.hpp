// The JSON files that come with a model.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace halfpixel {

/// Throws Error unless the file holds one JSON object.
nlohmann::json read_json_object(const std::filesystem::path& path);

/// Empty where the key holds no text.
std::string text_at(const nlohmann::json& object, const char* key);

}  // namespace halfpixel
