// Reads goldens: requests, and what real frameworks returned. docs/goldens.md gives the format.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "analysis/verify/tally.hpp"
#include "golden/location.hpp"

namespace halfpixel::golden {

/// The golden files under a folder, sorted, or the one file named. Throws if there are none.
std::vector<std::filesystem::path> find_recordings(const std::filesystem::path& place);

/// Throws Error, naming the file, if it is damaged or of another format.
Recording read_recording(const std::filesystem::path& path);

/// Checks every golden under `place`, or only those of one framework or set of chains.
Verification verify(const std::filesystem::path& place, std::string_view framework = {},
                    int threads = 0);

}  // namespace halfpixel::golden
