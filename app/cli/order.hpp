// ImageMagick runs its flags as they are typed, where a group of ours has a fixed order.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace halfpixel::cli {

/// Puts `--then` wherever a flag that has one dash among `typed` would run out of turn, and each
/// setting beside the steps that it serves. Returns whether there was such a place.
bool keep_typed_order(std::span<const std::string> typed, std::vector<Phrase>& phrases);

}  // namespace halfpixel::cli
