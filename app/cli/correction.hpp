// Refusals that print the command to type instead.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace halfpixel {
class Misspelt;
}

namespace halfpixel::cli {

using Words = std::vector<std::string>;

/// The words as a shell reads them back, with quotes only where they are needed.
std::string command_line(std::span<const std::string> words);

/// Throws "REASON; write: halfpixel ... or: halfpixel ...". Each command starts with its name.
[[noreturn]] void refuse_with(std::string_view reason, const std::vector<Words>& commands);

/// With the options at fault replaced in the group that has them, counting from 0.
[[noreturn]] void refuse_misspelt(const Arguments& arguments, std::size_t group,
                                  const Misspelt& error);

}  // namespace halfpixel::cli
