#pragma once

#include <filesystem>

namespace halfpixel::golden {

/// The goldens installed beside this program, or else those of its source tree.
std::filesystem::path shipped_folder();

}  // namespace halfpixel::golden
